#!/usr/bin/env bash
# Makes the manual's pictures from the demos. Run it after ./dev build; it needs xvfb, openbox, xdotool and imagemagick.
set -euo pipefail
cd "$(dirname "$0")"
[[ -n ${IN_XVFB:-} ]] || IN_XVFB=1 exec xvfb-run --auto-servernum --server-args='-screen 0 1600x1000x24' ./screenshots.sh
build=$(readlink -f ../build)
demos=$build/share/warpglass
XDG_CONFIG_HOME=$(mktemp -d)
export XDG_CONFIG_HOME
# Keys reach only a window that a window manager has focused.
openbox 2>/dev/null &
trap "kill $!; rm -r $XDG_CONFIG_HOME" EXIT

# Usage: picture OUT XDOTOOL_COMMANDS ARGUMENTS...
picture() {
    "$build/bin/warpglass-gui" --size 1366x768 "${@:3}" &
    local program=$! window
    window=$(xdotool sleep 8 getactivewindow)
    xdotool ${2//point/mousemove --window $window} sleep 2 mousemove 1599 999 sleep 1
    import -window "$window" -strip "$1"
    kill "$program"
    wait "$program" || true
}

sleep 1
picture window.png '' --theme light "$demos/demo.wgdb"
picture kernel.png 'point 901 503 click 1 sleep 2 key ctrl+k' --theme light "$demos/demo.wgdb"
picture compare.png '' --theme dark --compare "$demos/demo.wgdb" "$demos/demo-tuned.wgdb"
picture pytorch-host.png 'point 70 543 click 1' --theme light "$demos/demo-pytorch.wgdb"
picture pytorch-tree.png 'key ctrl+t sleep 2 key F11 sleep 2 point 90 213 click 1' --theme light "$demos/demo-pytorch.wgdb"
picture ranks.png '' --theme light "$demos/demo-ranks.wgdb"

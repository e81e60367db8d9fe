"""How soon the window shows a foreign file, beside a plain SQLite copy of as many events."""

import json
import os
import shutil
import statistics
import subprocess
from pathlib import Path

from arguments import ROOT, TOOL, Cost, cost_of, median_cost
from pytorch_trace import BYTES_PER_LAUNCH, write_trace

WINDOW = ROOT / "build/bin/warpglass-gui"
MILLION = 1_000_000
EVENTS_PER_LAUNCH = 7
REPEATS = 3


def copy_cost(source: Path) -> Cost:
    copy = source.with_suffix(".copy")
    cost = cost_of(TOOL, "copy", source, copy)
    copy.unlink()
    return cost


def with_empty_cache(folder: Path) -> list[str]:
    """What goes before a command, for it to have a cache and settings of its own."""
    home = folder / "first-picture-home"
    shutil.rmtree(home, ignore_errors=True)
    return ["env", f"XDG_CACHE_HOME={home}", f"XDG_CONFIG_HOME={home}"]


def steps_of_opening(source: Path) -> dict[str, float]:
    command = [*with_empty_cache(source.parent), str(TOOL), "open", str(source)]
    os.sync()
    steps: dict[str, float] = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return steps


def print_row(title: str, source: Path, copy_s: float) -> None:
    folder = source.parent
    shot = median_cost(
        [
            cost_of(*with_empty_cache(folder), WINDOW, source, "--screenshot", folder / "first.png")
            for _ in range(REPEATS)
        ]
    )
    openings = [steps_of_opening(source) for _ in range(REPEATS)]
    first_s, whole_s, session_s = (
        statistics.median(each[step] for each in openings) for step in ("first", "whole", "session")
    )
    print(
        f"| {title} | {first_s:.2f} s | {whole_s:.2f} s | {session_s:.2f} s | {shot.seconds:.2f} s | {copy_s:.2f} s | "
        f"{shot.seconds / copy_s:.2f}x |",
        flush=True,
    )
    source.unlink()
    with_empty_cache(folder)


def bench_first_picture(folder: Path, sizes: tuple[int, ...] = (MILLION, 10 * MILLION)) -> None:
    print("\n| File | First picture | Of the whole run | Full session | Screenshot | Plain copy | Screenshot / copy |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for events in sizes:
        nvprof, trace = folder / "first.nvprof", folder / "first.json"
        subprocess.run([TOOL, "generate", nvprof, str(events), "usual"], check=True, stdout=subprocess.DEVNULL)
        copy_s = median_cost([copy_cost(nvprof) for _ in range(REPEATS)]).seconds
        print_row(f"nvprof, {events // MILLION} M events", nvprof, copy_s)
        write_trace(trace, events // EVENTS_PER_LAUNCH * BYTES_PER_LAUNCH)
        print_row(f"PyTorch, {events // MILLION} M events, {trace.stat().st_size / 1e9:.1f} GB", trace, copy_s)

"""Runs clang-tidy on every source of a finished build. Usage: tidy.py BUILD_FOLDER

A clean result is remembered under the content of all that went into it, so only changed files are checked again.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Older versions also walk every system header, which takes twice as long.
TIDY = "clang-tidy-22"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "warpglass-tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object(build: Path) -> dict[str, list[Path]]:
    """What the compiler read for each object file, as Ninja recorded it."""
    inputs = {}
    for paragraph in output_of("ninja", "-C", str(build), "-t", "deps").strip().split("\n\n"):
        head, *paths = paragraph.splitlines()
        inputs[head.partition(": #deps")[0]] = [build / path.strip() for path in paths]
    return inputs


def clang_flags(words: list[str], source: Path) -> list[str]:
    """The include paths and definitions of a command; its other flags are GCC's or nvcc's."""
    flags = []
    for previous, word in zip(words, words[1:]):
        if word.startswith(("-I", "-D", "-isystem", "-fPIC")) or previous == "-isystem":
            flags.append(word.replace("-isystem=", "-isystem"))
    if source.suffix == ".cu":
        # Clang need not know this CUDA version: it gets only the few declarations that kernels need.
        return flags + ["-std=c++17", "-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "-Wno-unknown-cuda-version",
                        "-include", str(ROOT / ".ci/cuda_for_clang.h")]
    return flags + ["-std=c++20"]


def main(build: Path) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    settings = [output_of(TIDY, "--version"), digest(ROOT / ".clang-tidy"), digest(ROOT / ".ci/cuda_for_clang.h")]
    inputs = inputs_by_object(build)

    def check(entry: dict[str, str]) -> str:
        """Returns the findings."""
        source = Path(entry["file"])
        words = shlex.split(entry["command"])
        flags = clang_flags(words, source)
        contents = [digest(path) for path in inputs[words[words.index("-o") + 1]]]
        key = json.dumps([settings, str(source), flags, contents]).replace(str(ROOT), "")
        stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
        if stamp.exists():
            return ""
        result = subprocess.run([TIDY, "--quiet", str(source), "--", *flags], capture_output=True, text=True)
        if result.returncode != 0:
            return result.stdout or result.stderr or f"clang-tidy failed on {source}\n"
        stamp.touch()
        return ""

    entries = json.loads((build / "compile_commands.json").read_text())
    # Of what the build generates, only the units that join a folder's sources are ours.
    entries = [entry for entry in entries
               if not Path(entry["file"]).is_relative_to(build) or Path(entry["file"]).parent.name == "Unity"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = 0
        for findings in pool.map(check, entries):
            print(findings, end="", flush=True)
            failures += bool(findings)
    print(f"clang-tidy: {len(entries)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))

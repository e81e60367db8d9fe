"""What recording NVTX ranges costs, beside Nsight Systems where that is on PATH."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from arguments import ROOT, WARPGLASS

NVTX_PROGRAM = ROOT / "build/tests/nvtx-program"
ROUNDS = 3
RANGES_PER_TURN = 20_000
FLOOD_RANGES = 2_000_000


@dataclass(frozen=True)
class Recorder:
    title: str
    command: list[str | Path]
    result: Path


@dataclass(frozen=True)
class Recording:
    seconds: float
    # The program's own lines of numbers.
    figures: list[list[float]]


def record(recorder: Recorder, mode: str, ranges: int) -> Recording:
    start = time.perf_counter()
    command = [*recorder.command, NVTX_PROGRAM, mode, str(ranges)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - start
    return Recording(seconds, [[*map(float, line.split())] for line in output.splitlines() if line[:1].isdigit()])


def ranges_in(result: Path) -> int:
    if result.suffix == ".nsys-rep":
        report, result = result, result.with_suffix(".sqlite")
        export: list[str | Path] = ["nsys", "export", "--type=sqlite", "--force-overwrite=true", "-o", result, report]
        subprocess.run(export, check=True, capture_output=True)
    done = subprocess.run([WARPGLASS, "summary", result, "--format", "json"], check=True, capture_output=True)
    return int(json.loads(done.stdout)["totals"]["ranges"])


def bench_beside_nsys(folder: Path) -> None:
    if not shutil.which("nsys"):
        print("\nnsys is left out: it is not on PATH.")
        return
    session, report = folder / "ranges.wgdb", folder / "ranges.nsys-rep"
    # Neither samples the CPU.
    nsys: list[str | Path] = ["nsys", "profile", "-t", "nvtx", "--sample=none", "--cpuctxsw=none"]
    recorders = [
        Recorder("Warpglass", [WARPGLASS, "record", "-qfo", session, "--trace", "nvtx", "--"], session),
        Recorder("nsys", [*nsys, "--force-overwrite=true", "--output", report], report),
    ]
    range_ns: dict[str, list[float]] = {each.title: [] for each in recorders}
    floods: dict[str, list[Recording]] = {each.title: [] for each in recorders}
    for recorder in recorders * ROUNDS:
        range_ns[recorder.title] += [turn[0] for turn in record(recorder, "cost", RANGES_PER_TURN).figures]
        floods[recorder.title].append(record(recorder, "flood", FLOOD_RANGES))
    print(f"\n| Recorder | Push and pop | Making {FLOOD_RANGES:,} ranges | Until the result can be opened | Its size |")
    print("|---|--:|--:|--:|--:|")
    for recorder in recorders:
        if (kept := ranges_in(recorder.result)) != FLOOD_RANGES:
            sys.exit(f"failed: {recorder.title} kept {kept:,} ranges")
        runs = floods[recorder.title]
        print(
            f"| {recorder.title} | {statistics.median(range_ns[recorder.title]):.0f} ns | "
            f"{statistics.median(run.figures[0][0] for run in runs):.1f} s | "
            f"{statistics.median(run.seconds for run in runs):.1f} s | "
            f"{recorder.result.stat().st_size / 2**20:.0f} MiB |",
            flush=True,
        )

"""What sampling the CPU costs a program, beside py-spy and Nsight Systems where those are on PATH."""

import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPGLASS = ROOT / "build/bin/warpglass"
NATIVE = ROOT / "build/tests/sampled-program"
# It works 40 frames deep, as a model's forward pass does. With a duration it goes on, in new threads if asked.
PYTHON_PROGRAM = """
import sys, threading, time
def work(depth, steps):
    if depth:
        return work(depth - 1, steps)
    return sum(step * step % 7 for step in range(steps))
start = time.perf_counter()
work(40, 20_000_000)
while time.perf_counter() - start < float(sys.argv[1]):
    if "threads" in sys.argv:
        thread = threading.Thread(target=work, args=(40, 3_000_000))
        thread.start()
        thread.join()
    else:
        work(40, 3_000_000)
print(time.perf_counter() - start)
"""
Command = list[str | Path]


def seconds_of(command: Command) -> float:
    """By the program's own clock, which leaves out each profiler's start and end."""
    # py-spy often fails as the program exits. A program that did not finish prints no time.
    output = subprocess.run(command, check=False, capture_output=True, text=True).stdout
    return next(float(line) for line in output.splitlines() if line.replace(".", "", 1).isdigit())


def profilers_for(folder: Path, is_python: bool) -> dict[str, Command]:
    profilers: dict[str, Command] = {
        "None again": [],
        "Warpglass": [WARPGLASS, "record", "-qfo", folder / "sampled.wgdb", "--"],
    }
    if is_python and shutil.which("py-spy"):
        spy: Command = ["py-spy", "record", "--rate", "100", "--output", folder / "spy.svg"]
        profilers |= {"py-spy": [*spy, "--"], "py-spy --native": [*spy, "--native", "--"]}
    if shutil.which("nsys"):
        profilers["nsys"] = [
            *(
                "nsys",
                "profile",
                "--trace=none",
                "--sample=process-tree",
                "--backtrace=dwarf",
                "--force-overwrite=true",
            ),
            *(("--python-sampling=true", "--python-sampling-frequency=100") if is_python else ()),
            *("--output", folder / "nsys"),
        ]
    return profilers


def interval_of_median(values: list[float]) -> tuple[float, float]:
    """With 95% confidence, whatever their distribution: by the ranks of the sign test."""
    ordered = sorted(values)
    outside = max(math.floor((len(ordered) - 1.96 * math.sqrt(len(ordered))) / 2) - 1, 0)
    return ordered[outside], ordered[-1 - outside]


def slowdowns_of(program: Command, profilers: dict[str, Command], rounds: int) -> dict[str, list[float]]:
    """The order changes, so that no profiler always follows the same one."""
    shuffler = random.Random(1)
    slowdowns: dict[str, list[float]] = {name: [] for name in profilers}
    for _ in range(rounds):
        # Each is set against the bare runs on both sides of it, which cancels the machine's drift.
        before_s = seconds_of(program)
        for name in shuffler.sample(list(profilers), len(profilers)):
            profiled_s = seconds_of([*profilers[name], *program])
            after_s = seconds_of(program)
            slowdowns[name].append(profiled_s / statistics.mean((before_s, after_s)) - 1)
            before_s = after_s
    return slowdowns


def bench_slowdown(folder: Path, script: Path, is_full: bool) -> None:
    # Two runs of an interpreter differ by more than sampling costs, so it takes many to tell.
    programs: dict[str, tuple[Command, int]] = {
        "Native": ([NATIVE, "work", "0", "120"], 15),
        "Native, 200 sleeping threads": ([NATIVE, "work", "200", "120"], 15),
        "Python": ([sys.executable, script, "0"], 80 if is_full else 15),
    }
    print("\n| Program | Profiler | Rounds | Slowdown, median | Its 95% interval |\n|---|---|--:|--:|--:|")
    for title, (program, rounds) in programs.items():
        for name, each in slowdowns_of(program, profilers_for(folder, title == "Python"), rounds).items():
            low, high = interval_of_median(each)
            median = statistics.median(each)
            print(f"| {title} | {name} | {rounds} | {median:+.1%} | {low:+.1%} to {high:+.1%} |", flush=True)


def fields_of(pid: int) -> list[str]:
    """Those of /proc/PID/stat after the name."""
    return Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()


def resident_mib(pid: int) -> float:
    return int(fields_of(pid)[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(pid: int) -> float:
    return sum(map(int, fields_of(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def child_of(pid: int) -> int:
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text(encoding="utf-8").split()[0])


def bench_own_cpu(folder: Path) -> None:
    print("\n| Sleeping threads | The recorder's own share of a core |\n|---|--:|")
    for sleepers in ("0", "200"):
        record: Command = [WARPGLASS, "record", "-qfo", folder / "sampled.wgdb", "--", NATIVE, "work", sleepers, "3000"]
        with subprocess.Popen(record, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as recorder:
            time.sleep(2)
            before_s = cpu_seconds(recorder.pid)
            time.sleep(10)
            print(f"| {sleepers} | {(cpu_seconds(recorder.pid) - before_s) / 10:.1%} |", flush=True)


def bench_memory(folder: Path, script: Path, duration_s: int) -> None:
    sessions = {mode: folder / f"{mode}.wgdb" for mode in ("alone", "threads")}
    program: Command = [sys.executable, script, str(duration_s + 2)]
    print("\n| After | One thread: program, recorder | Ever new threads: program, recorder |\n|---|--:|--:|")
    recorders = [
        subprocess.Popen([WARPGLASS, "record", "-qfo", session, "--", *program, mode], stdout=subprocess.DEVNULL)
        for mode, session in sessions.items()
    ]
    for step in range(1, 6):
        time.sleep(duration_s / 5)
        cells = (
            f"{resident_mib(child_of(child_of(recorder.pid))):.1f} MiB, {resident_mib(recorder.pid):.1f} MiB"
            for recorder in recorders
        )
        print(f"| {step * duration_s // 5} s | {' | '.join(cells)} |", flush=True)
    for recorder in recorders:
        recorder.wait()
    print(f"\nThe first session takes {sessions['alone'].stat().st_size / 2**20:.1f} MiB.")


def bench_sampling(folder: Path, is_full: bool) -> None:
    script = folder / "work.py"
    script.write_text(PYTHON_PROGRAM, encoding="utf-8")
    bench_slowdown(folder, script, is_full)
    bench_own_cpu(folder)
    bench_memory(folder, script, 600 if is_full else 60)

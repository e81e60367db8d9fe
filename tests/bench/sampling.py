"""What sampling the CPU costs a program, beside py-spy and Nsight Systems where those are on PATH."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPGLASS = ROOT / "build/bin/warpglass"
NATIVE = ROOT / "build/tests/sampled-program"
ROUNDS = 15
# It works 40 frames deep, as a model's forward pass does. With a duration, it goes on in one new thread after another.
PYTHON_PROGRAM = """
import sys, threading, time
def work(depth, steps):
    if depth:
        return work(depth - 1, steps)
    return sum(step * step % 7 for step in range(steps))
start = time.perf_counter()
work(40, 20_000_000)
while time.perf_counter() - start < float(sys.argv[1]):
    thread = threading.Thread(target=work, args=(40, 3_000_000))
    thread.start()
    thread.join()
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


def bench_slowdown(folder: Path, script: Path) -> None:
    programs: dict[str, Command] = {
        "Native": [NATIVE, "work", "0", "120"],
        "Native, 200 sleeping threads": [NATIVE, "work", "200", "120"],
        "Python": [sys.executable, script, "0"],
    }
    print("\n| Program | Profiler | Slowdown, median | Middle half of the rounds |\n|---|---|--:|--:|")
    for title, program in programs.items():
        profilers = profilers_for(folder, title == "Python")
        slowdowns: dict[str, list[float]] = {name: [] for name in profilers}
        for _ in range(ROUNDS):
            for name, profiler in profilers.items():
                bare_s = seconds_of(program)
                slowdowns[name].append(seconds_of([*profiler, *program]) / bare_s - 1)
        for name, each in slowdowns.items():
            low, middle, high = statistics.quantiles(each)
            print(f"| {title} | {name} | {middle:+.1%} | {low:+.1%} to {high:+.1%} |", flush=True)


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
    print("\n| After | The program | The recorder |\n|---|--:|--:|")
    record: Command = [WARPGLASS, "record", "-qfo", folder / "sampled.wgdb", "--", sys.executable, script]
    with subprocess.Popen([*record, str(duration_s + 2)], stdout=subprocess.DEVNULL) as recorder:
        for step in range(1, 6):
            time.sleep(duration_s / 5)
            program_mib = resident_mib(child_of(child_of(recorder.pid)))
            print(
                f"| {step * duration_s // 5} s | {program_mib:.1f} MiB | {resident_mib(recorder.pid):.1f} MiB |",
                flush=True,
            )
    print(f"\nThat session takes {(folder / 'sampled.wgdb').stat().st_size / 2**20:.1f} MiB.")


def bench_sampling(folder: Path, is_full: bool) -> None:
    script = folder / "work.py"
    script.write_text(PYTHON_PROGRAM, encoding="utf-8")
    bench_slowdown(folder, script)
    bench_own_cpu(folder)
    bench_memory(folder, script, 600 if is_full else 60)

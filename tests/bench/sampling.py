"""What sampling the CPU costs a program, beside py-spy and Nsight Systems where those are on PATH."""

import math
import os
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPGLASS = ROOT / "build/bin/warpglass"
NATIVE = ROOT / "build/tests/sampled-program"
TURNS = 40
# It works 40 frames deep, as a model's forward pass does.
PYTHON_PROGRAM = """
import os, socket, sys, threading, time
def work(depth, steps):
    if depth:
        return work(depth - 1, steps)
    return sum(step * step % 7 for step in range(steps))
def timed(steps):
    start = time.perf_counter()
    work(40, steps)
    return time.perf_counter() - start
mode = sys.argv[1]
if mode in ("once", "turns"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
if mode == "once":
    print(timed(20_000_000))
elif mode == "turns":
    link = socket.socket(socket.AF_UNIX)
    link.connect(sys.argv[2])
    while link.recv(1):
        link.send(str(timed(1_000_000)).encode())
else:
    end = time.time() + float(sys.argv[2])
    while time.time() < end:
        if mode == "threads":
            thread = threading.Thread(target=timed, args=(3_000_000,))
            thread.start()
            thread.join()
        else:
            timed(3_000_000)
"""
Command = list[str | Path]


def seconds_of(command: Command) -> float:
    """By the program's own clock, which leaves out each profiler's start and end."""
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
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


def slowdown_of_run(program: Command, profiler: Command) -> float:
    """Against the bare runs on both sides of it, which cancels the machine's drift."""
    before_s, profiled_s, after_s = (seconds_of([*prefix, *program]) for prefix in ([], profiler, []))
    return profiled_s / statistics.mean((before_s, after_s)) - 1


def slowdown_in_turns(script: Path, profiler: Command) -> float:
    """On a shared machine an interpreter's speed changes by half from one second to the next. So a bare and a profiled
    process take short turns on one core, and the profiler is suspended during the bare one's."""
    address = script.with_suffix(".socket")
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(address))
        server.listen()
        server.settimeout(60)
        processes, links = [], []
        for prefix in ([], profiler):
            command: Command = [*prefix, sys.executable, script, "turns", address]
            processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
            links.append(server.accept()[0])
    totals_s = [0.0, 0.0]
    for side in [1, 0, 0, 1] * (TURNS // 2):
        processes[1].send_signal(signal.SIGCONT if side == 1 else signal.SIGSTOP)
        links[side].send(b".")
        totals_s[side] += float(links[side].recv(100))
    for link, process in zip(links, processes, strict=True):
        link.close()
        process.wait()
    return totals_s[1] / totals_s[0] - 1


def print_slowdowns(
    title: str, measure: Callable[[Command], float], profilers: dict[str, Command], rounds: int
) -> None:
    measured = [{name: measure(profiler) for name, profiler in profilers.items()} for _ in range(rounds)]
    for name in profilers:
        slowdowns = [each[name] for each in measured]
        low, high = interval_of_median(slowdowns)
        print(f"| {title} | {name} | {statistics.median(slowdowns):+.1%} | {low:+.1%} to {high:+.1%} |", flush=True)


def bench_slowdown(folder: Path, script: Path) -> None:
    print("\n| Program | Profiler | Slowdown, median | Its 95% interval |\n|---|---|--:|--:|")
    for title, sleepers in (("Native", "0"), ("Native, 200 sleeping threads", "200")):
        native: Command = [NATIVE, "work", sleepers, "120"]
        print_slowdowns(title, partial(slowdown_of_run, native), profilers_for(folder, False), 15)
    profilers = profilers_for(folder, True)
    print_slowdowns("Python, in turns", partial(slowdown_in_turns, script), profilers, 20)
    # It takes many rounds to tell anything this way, so the peers are left out.
    ours = {name: profilers[name] for name in ("None again", "Warpglass")}
    print_slowdowns("Python, whole runs", partial(slowdown_of_run, [sys.executable, script, "once"]), ours, 60)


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
    print("\n| After | One thread: program, recorder | Ever new threads: program, recorder |\n|---|--:|--:|")
    recorders = [
        subprocess.Popen(
            [WARPGLASS, "record", "-qfo", session, "--", sys.executable, script, mode, str(duration_s + 2)],
            stdout=subprocess.DEVNULL,
        )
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
    bench_slowdown(folder, script)
    bench_own_cpu(folder)
    bench_memory(folder, script, 600 if is_full else 60)

"""Measures what arguments cost an import, against the last release that dropped them."""

import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pytorch_trace import STREAM, THREAD, flow_text, slice_text, time_text

ROOT = Path(__file__).resolve().parents[2]
WARPGLASS = ROOT / "build/bin/warpglass"
TOOL = ROOT / "build/tests/warpglass-bench"
LAST_OF_FORMAT_2 = "1414eec"
BACKWARD_THREAD = '"pid": 2910249, "tid": 2919801'
LAUNCH_NS = 100_000
FRAMES_PER_LAUNCH = 6
OPERATORS_PER_LAUNCH = 3
REPEATS = 9
WORK_BY_OPERATOR = """SELECT o.name, sum(k.duration_ns) FROM kernels k JOIN launched_within w ON w.event = k.id
                      JOIN operators o ON o.id = w.ancestor GROUP BY 1"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def cost_of(*command: str | Path) -> Cost:
    os.sync()
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak_mib for cost in costs))


def build_baseline() -> Path:
    source = ROOT / "build/baseline"
    program = source / "build/bin/warpglass"
    if not program.exists():
        print(f"building {LAST_OF_FORMAT_2} in {source}", file=sys.stderr)
        source.mkdir(exist_ok=True)
        archive = subprocess.run(["git", "archive", LAST_OF_FORMAT_2], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x"], cwd=source, check=True, input=archive.stdout)
        for arguments in (
            ["--preset", "default", "-DWARPGLASS_GUI=OFF", "-DWARPGLASS_TESTS=OFF"],
            ["--build", "build", "--target", "warpglass"],
        ):
            subprocess.run(["cmake", *arguments], cwd=source, check=True, stdout=sys.stderr)
    return program


def shapes_text(variant: int) -> str:
    rows, columns = 64 << variant % 5, 128 + 64 * (variant % 97)
    return (
        f'"Concrete Inputs": ["", "", "", "1", "1"], "Input type": ["float", "float", "float", "Scalar", "Scalar"], '
        f'"Input Strides": [[1], [{columns}, 1], [1, {columns}], [], []], '
        f'"Input Dims": [[{columns}], [{rows}, {columns}], [{columns}, {columns}], [], []]'
    )


def link_text(phase: str, number: int, place: str, ns: int) -> str:
    return flow_text(phase, number, place, ns).replace("ac2g", "fwdbwd")


def launch_texts(launch: int, has_arguments: bool, pick: Callable[[int], int]) -> Iterator[str]:
    """One kernel inside its operators and Python frames. Every second launch is the backward of the one before."""
    start_ns = 4458676524274762 + launch * LAUNCH_NS
    thread = BACKWARD_THREAD if launch % 2 else THREAD
    for depth in range(FRAMES_PER_LAUNCH + OPERATORS_PER_LAUNCH):
        number = launch * (FRAMES_PER_LAUNCH + OPERATORS_PER_LAUNCH) + depth
        begin_ns, duration_ns = start_ns + 2000 * depth + pick(999), 95_000 - 4000 * depth + pick(999)
        if depth < FRAMES_PER_LAUNCH:
            category, name = "python_function", f"torch/nn/modules/module.py({1500 + number % 431}): _call_impl"
            args = f'"Python parent id": {number - 1}, "Python id": {number}, "Ev Idx": {number}'
        else:
            category, name = "cpu_op", f"aten::operator_{number % 211}"
            args = (
                f'"External id": {number},"Record function id": 0, "Sequence number": {launch // 2}, '
                f'"Fwd thread id": {launch % 2}, {shapes_text(number)}, "Ev Idx": {number}'
            )
        yield slice_text(category, name, thread, begin_ns, duration_ns, args if has_arguments else "")
        if has_arguments and depth == FRAMES_PER_LAUNCH:
            yield link_text("sf"[launch % 2], launch // 2, thread, begin_ns)
    call = f'"correlation": {launch + 1}'
    kernel = f'{call}, "device": 0, "context": 1, "stream": 7, "grid": [{1 + launch % 97}, 1, 1], "block": [128, 1, 1]'
    if has_arguments:
        call += f', "External id": {launch}, "cbid": 211'
        kernel += f', "External id": {launch}, "queued": 0, "blocks per SM": {launch % 97 / 108:.6f}'
    call_ns, kernel_ns = start_ns + 30_000 + pick(999), start_ns + 40_000 + pick(9999)
    yield slice_text("cuda_runtime", "cudaLaunchKernel", thread, call_ns, 8000 + pick(3000), call)
    yield flow_text("s", launch + 1, thread, call_ns)
    name = f"void at::native::vectorized_elementwise_kernel<4, at::native::Functor{launch % 97}<float> >(int)"
    yield slice_text("kernel", name, STREAM, kernel_ns, 2000 + pick(80_000), kernel)
    yield flow_text("f", launch + 1, STREAM, kernel_ns)


def write_training_trace(path: Path, launches: int, has_arguments: bool) -> None:
    pick = random.Random(1).randrange
    with path.open("w") as out:
        out.write('{\n  "schemaVersion": 1,\n  "traceEvents": [\n')
        for launch in range(launches):
            out.writelines(launch_texts(launch, has_arguments, pick))
        out.write(f'  {{"ph": "M", "name": "thread_name", {THREAD}, "ts": {time_text(0)}}}\n  ]\n}}\n')


def compare_imports(title: str, goal: str, source: Path, baseline: Path) -> Cost:
    """The two take turns, so that the machine's changes of speed fall on both."""
    sessions = {baseline: source.with_name("before.wgdb"), WARPGLASS: source.with_name("now.wgdb")}
    costs: dict[Path, list[Cost]] = {program: [] for program in sessions}
    for _ in range(REPEATS):
        for program, session in sessions.items():
            session.unlink(missing_ok=True)
            costs[program].append(cost_of(program, "import", source, "-o", session))
    before, now = median_cost(costs[baseline]), median_cost(costs[WARPGLASS])
    slowdown = statistics.median(
        ours.seconds / theirs.seconds for ours, theirs in zip(costs[WARPGLASS], costs[baseline], strict=True)
    )
    growth = sessions[WARPGLASS].stat().st_size / sessions[baseline].stat().st_size
    print(
        f"| {title} | {now.seconds:.2f} s | {slowdown:.2f}x | {growth:.2f}x | "
        f"{now.peak_mib:.0f} MiB | {before.peak_mib:.0f} MiB | {goal} |",
        flush=True,
    )
    source.unlink()
    return now


def bench_arguments(folder: Path, baseline: Path | None) -> None:
    baseline = baseline or build_baseline()
    source = folder / "trace"
    print(
        "\n| Trace | Import | Time / before | Size / before | Peak memory | Before | Goal |\n|---"
        + "|--:" * 5
        + "|---|"
    )
    subprocess.run([TOOL, "generate", source, "3000000", "usual"], check=True)
    compare_imports("nvprof, 3 M events, no arguments", "both at most 1.1", source, baseline)
    write_training_trace(source, 100_000, has_arguments=False)
    compare_imports("PyTorch, 1.1 M events, no arguments", "both at most 1.1", source, baseline)
    for launches, events in ((100_000, "1.1 M"), (400_000, "4.4 M")):
        write_training_trace(source, launches, has_arguments=True)
        imported = compare_imports(f"PyTorch, {events} events, shapes and stacks", "time at most 1.5", source, baseline)
    joined = median_cost([cost_of(WARPGLASS, "query", folder / "now.wgdb", WORK_BY_OPERATOR) for _ in range(3)])
    print(
        f"\nOn the last, joining all kernels to their operators takes {joined.seconds:.2f} s and "
        f"{joined.peak_mib:.0f} MiB: {joined.seconds / imported.seconds:.2f}x its import."
    )

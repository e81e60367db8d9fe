"""What data costs to leave beside its import, and how the reports grow from 1 M to 10 M events."""

import random
from pathlib import Path

from arguments import TOOL, WARPGLASS, Cost, cost_of, median_cost, write_training_trace
from operators import LAYERS, write_steps
from pytorch_trace import THREAD, slice_text, time_text

REPEATS = 3
MILLION = 1_000_000
EVENTS_PER_STEP = 13 * LAYERS
RANKS = 8
EVENTS_PER_KERNEL = 3
KERNEL_NS = 50_000

Command = list[str | Path]


def costs_in_turns(commands: list[Command]) -> list[Cost]:
    rounds = [[cost_of(WARPGLASS, *command) for command in commands] for _ in range(REPEATS)]
    return [median_cost(list(costs)) for costs in zip(*rounds, strict=True)]


def print_export_costs(title: str, source: Path) -> None:
    session, exported = source.with_name("exported.wgdb"), source.with_name("exported.json")
    commands: list[Command] = [["import", source, "-fo", session]]
    commands += [["trace", session, "--format", name] for name in ("csv", "json", "table")]
    commands += [["export", session, "-fo", exported]]
    imported, *exports = costs_in_turns(commands)
    ratios = " | ".join(f"{cost.seconds / imported.seconds:.2f}x" for cost in exports)
    peak_mib = max(cost.peak_mib for cost in exports)
    print(f"| {title} | {imported.seconds:.2f} s | {ratios} | {peak_mib:.0f} MiB |", flush=True)
    for path in (source, session, exported):
        path.unlink()


def overlap_seconds(folder: Path, ranges: int) -> float:
    """Each range starts within all that came before it, and ends after them."""
    source, session = folder / "overlap.json", folder / "overlap.wgdb"
    with source.open("w") as out:
        out.write('{"traceEvents": [\n')
        for number in range(ranges):
            out.write(slice_text("user_annotation", "request", THREAD, 1000 * number, 1000 * ranges, ""))
        out.write(f'{{"ph": "M", "name": "thread_name", {THREAD}}}]}}\n')
    cost_of(WARPGLASS, "import", source, "-fo", session)
    return costs_in_turns([["export", session, "-fo", folder / "lanes.json"]])[0].seconds


def write_rank(path: Path, rank: int, collectives: int, kernels_between: int) -> None:
    pick = random.Random(rank).randrange
    turn_ns = (kernels_between + 4) * KERNEL_NS
    group = f',"Collective name":"allreduce","In msg nelems":1048576,"dtype":"Float","Group size":{RANKS}'

    def launch(correlation: int, operator: str, kernel: str, start_ns: int, end_ns: int, args: str = "") -> str:
        host = '{"ph":"X","pid":100,"tid":100,"cat":'
        return (
            f'{host}"cpu_op","name":"{operator}","ts":{time_text(start_ns - 12_000)},"dur":9}},\n'
            f'{host}"cuda_runtime","name":"cudaLaunchKernel","ts":{time_text(start_ns - 10_000)},"dur":4,'
            f'"args":{{"correlation":{correlation}}}}},\n'
            f'{{"ph":"X","pid":0,"tid":7,"cat":"kernel","name":"{kernel}","ts":{time_text(start_ns)},'
            f'"dur":{time_text(end_ns - start_ns)},'
            f'"args":{{"correlation":{correlation},"device":0,"stream":7{args}}}}},\n'
        )

    with path.open("w") as out:
        out.write(f'{{"distributedInfo":{{"rank":{rank}}},"traceEvents":[\n')
        for number in range(collectives):
            now_ns = 10**15 + number * turn_ns
            end_ns = now_ns + turn_ns - random.Random(number).randrange(20_000, 40_000)
            first = 1 + number * (kernels_between + 1)
            for place in range(kernels_between):
                duration_ns = KERNEL_NS - pick(4000) + (KERNEL_NS if rank == place == 3 else 0)
                out.write(launch(first + place, f"aten::op_{place}", f"gemm_{place}", now_ns, now_ns + duration_ns))
                now_ns += duration_ns + 1000
            kernel, args = "ncclDevKernel_AllReduce_Sum_f32_RING_LL", group + ',"Process Group Name":"0"'
            out.write(launch(first + kernels_between, "c10d::allreduce_", kernel, now_ns, end_ns, args))
        out.write('{"ph":"M","name":"thread_name","pid":100,"tid":100}]}\n')


def make_job_session(folder: Path, events: int, kernels_between: int) -> Path:
    sources = [folder / f"rank{rank}.json" for rank in range(RANKS)]
    for rank, source in enumerate(sources):
        write_rank(source, rank, events // (RANKS * (kernels_between + 1) * EVENTS_PER_KERNEL), kernels_between)
    session = folder / f"job-{events}.wgdb"
    cost_of(WARPGLASS, "import", *sources, "-fo", session)
    for source in sources:
        source.unlink()
    return session


def make_training_session(folder: Path, events: int) -> Path:
    source, session = folder / "training.json", folder / f"training-{events}.wgdb"
    write_steps(source, events // EVENTS_PER_STEP)
    cost_of(WARPGLASS, "import", source, "-fo", session)
    source.unlink()
    return session


def print_growth(sessions: list[Path], names: list[str], remark: str = "") -> None:
    for name in names:
        small, large = costs_in_turns([[name, session, "--format", "json"] for session in sessions])
        bytes_per_event = (large.peak_mib - small.peak_mib) * 2**20 / (9 * MILLION)
        print(
            f"| `{name}`{remark} | {small.seconds:.2f} s | {large.seconds:.2f} s | "
            f"{large.seconds / small.seconds:.1f}x | "
            f"{small.peak_mib:.0f} MiB | {large.peak_mib:.0f} MiB | {bytes_per_event:.1f} |",
            flush=True,
        )
    for session in sessions:
        session.unlink()


def bench_exports(folder: Path) -> None:
    print("\n| Trace | Import | `trace` as CSV | As JSON | As a table | Chrome export | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    cost_of(TOOL, "generate", folder / "exported.nvprof", str(MILLION), "usual")
    print_export_costs("nvprof, 1 M events", folder / "exported.nvprof")
    write_training_trace(folder / "arguments.json", 100_000, True)
    print_export_costs("PyTorch, 1.1 M events, shapes and stacks", folder / "arguments.json")

    small_s, large_s = overlap_seconds(folder, 50_000), overlap_seconds(folder, 200_000)
    print("\n| Export of ranges that all overlap | 50,000 | 200,000 | Ratio |\n|---|--:|--:|--:|")
    print(f"| Chrome trace | {small_s:.2f} s | {large_s:.2f} s | {large_s / small_s:.1f}x |", flush=True)

    print("\n| Report | 1 M events | 10 M | Ratio | Memory, 1 M | Memory, 10 M | Bytes a further event |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    sizes = (MILLION, 10 * MILLION)
    print_growth([make_training_session(folder, events) for events in sizes], ["tree", "hotspots", "memory"])
    print_growth([make_job_session(folder, events, 20) for events in sizes], ["collectives"])
    print_growth([make_job_session(folder, events, 0) for events in sizes], ["collectives"], ", with no other kernels")

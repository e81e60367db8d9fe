"""Whether `collectives` names one slow rank among 1,024, and what that costs beside 128."""

import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from arguments import WARPGLASS, Cost, cost_of, median_cost
from pytorch_trace import time_text

RANKS_PER_MACHINE = 8
STEPS = 12
LAYERS = 8
KERNELS_PER_LAYER = 20
KERNEL_NS = 50_000
STRAGGLER = 77
SLOW_KERNEL = "attention_3"
SLOW_FACTOR = 6
EPOCH_NS = 1_700_000_000 * 10**9
MOST_SKEW_NS = 50_000_000
REPEATS = 3


@dataclass
class Rank:
    skew_ns: int
    first_step: int
    end_step: int
    now_ns: int = 0
    events: list[str] = field(default_factory=list)

    def add(self, category: str, name: str, place: str, start_ns: int, duration_ns: int, args: str = "") -> None:
        start = time_text(EPOCH_NS + self.skew_ns + start_ns)
        self.events.append(
            f'{{"ph":"X","cat":"{category}","name":"{name}",{place},"ts":{start},'
            f'"dur":{time_text(duration_ns)},"args":{{{args}}}}}'
        )

    def run(self, step: int, operator: str, kernel: str, end_ns: int, args: str = "") -> None:
        if self.first_step <= step < self.end_step:
            ids = f'"correlation":{len(self.events) + 1}'
            self.add("cpu_op", operator, '"pid":100,"tid":100', self.now_ns - 12_000, 9000)
            self.add("cuda_runtime", "cudaLaunchKernel", '"pid":100,"tid":100', self.now_ns - 10_000, 4000, ids)
            ids += f',"device":0,"stream":7{args}'
            self.add("kernel", kernel, '"pid":0,"tid":7', self.now_ns, end_ns - self.now_ns, ids)
        self.now_ns = end_ns + 1000


def all_reduce(step: int, name: str, members: list[Rank], floats: int, transfer_ns: int) -> None:
    end_ns = max(rank.now_ns for rank in members) + transfer_ns
    args = (
        f',"Collective name":"allreduce","In msg nelems":{floats},"dtype":"Float","Group size":{len(members)},'
        f'"Process Group Name":"{name}"'
    )
    for place, rank in enumerate(members):
        rank.run(step, "c10d::allreduce_", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", end_ns + place % 5 * 700, args)


def simulate(count: int, slow_factor: int, is_traced: bool) -> list[Rank]:
    """Each machine is a tensor-parallel group, and each GPU's place a data-parallel one."""
    chance = random.Random(1)
    skews_ns = [chance.randint(-MOST_SKEW_NS, MOST_SKEW_NS) for _ in range(count // RANKS_PER_MACHINE)]
    ranks = [
        Rank(skews_ns[number // RANKS_PER_MACHINE], chance.randrange(2), (STEPS - chance.randrange(2)) * is_traced)
        for number in range(count)
    ]
    for step in range(STEPS):
        for _ in range(LAYERS):
            for number, rank in enumerate(ranks):
                for place in range(KERNELS_PER_LAYER):
                    kernel = f"{('gemm', 'attention')[place % 2]}_{place}"
                    factor = slow_factor if (number, kernel) == (STRAGGLER, SLOW_KERNEL) else 1
                    duration_ns = KERNEL_NS * factor + chance.randrange(4000)
                    rank.run(step, f"aten::op_{place}", kernel, rank.now_ns + duration_ns)
            for first in range(0, count, RANKS_PER_MACHINE):
                all_reduce(step, f"tensor {first}", ranks[first : first + RANKS_PER_MACHINE], 1 << 22, 150_000)
        for place in range(RANKS_PER_MACHINE):
            all_reduce(step, f"data {place}", ranks[place::RANKS_PER_MACHINE], 1 << 23, 1_500_000)
    return ranks


def write_job(folder: Path, count: int) -> list[int]:
    """Gives each rank's skew."""
    folder.mkdir()
    ranks = simulate(count, SLOW_FACTOR, True)
    label = '{"ph":"M","name":"warpglass_session","args":{"source":"pytorch","simulated":"true"}}'
    for number, rank in enumerate(ranks):
        header = f'"distributedInfo":{{"rank":{number}}},"host_name":"node{number // RANKS_PER_MACHINE}"'
        events = ",\n".join([label, *rank.events])
        (folder / f"rank{number}.json").write_text(f'{{{header},"traceEvents":[\n{events}]}}')
    return [rank.skew_ns for rank in ranks]


def write_job_apart(folder: Path, count: int) -> list[int]:
    """In a process of its own, since a child's peak memory begins at its parent's."""
    script = f"import job, pathlib, sys; print(job.write_job(pathlib.Path(sys.argv[1]), {count}))"
    done = subprocess.run(
        [sys.executable, "-c", script, folder], cwd=Path(__file__).parent, check=True, stdout=subprocess.PIPE
    )
    skews_ns: list[int] = json.loads(done.stdout)
    return skews_ns


def first_cost_of(traces: Path) -> Cost:
    shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
    return cost_of(WARPGLASS, "collectives", traces)


def step_ns_of(count: int, slow_factor: int) -> float:
    return max(rank.now_ns for rank in simulate(count, slow_factor, False)) / STEPS


def bench_job(folder: Path) -> None:
    print("\n| Ranks | First time | Peak memory | Again | Worst clock error | Saving / true saving | First finding |")
    print("|--:|--:|--:|--:|--:|--:|---|")
    costs = []
    for count in (128, 1024):
        traces = folder / f"job-{count}"
        skews_ns = write_job_apart(traces, count)
        first = median_cost([first_cost_of(traces) for _ in range(REPEATS)])
        again = median_cost([cost_of(WARPGLASS, "collectives", traces) for _ in range(REPEATS)])
        costs.append((first, again))
        done = subprocess.run([WARPGLASS, "collectives", traces, "--format", "json"], check=True, capture_output=True)
        report = json.loads(done.stdout)
        finding = report["findings"][0]
        if not finding["title"].startswith(f"Rank {STRAGGLER} keeps the others waiting: "):
            sys.exit(f"failed: the first finding is {finding['title']!r}")
        errors_ns = [rank["clock_offset_ns"] - skews_ns[rank["rank"]] for rank in report["ranks"]]
        true_ns = (step_ns_of(count, SLOW_FACTOR) - step_ns_of(count, 1)) * report["steady_steps"]
        print(
            f"| {count:,} | {first.seconds:.1f} s | {first.peak_mib:.0f} MiB | {again.seconds:.2f} s | "
            f"{(max(errors_ns) - min(errors_ns)) / 1000:.0f} µs | {finding['saving_ns'] / true_ns:.2f} | "
            f"{finding['title']} |",
            flush=True,
        )
    (small, _), (large, again) = costs
    print("\n| Ratio | Measured | Goal |\n|---|--:|---|")
    print(f"| 1,024 ranks / 128 | {large.seconds / small.seconds:.1f}x | at most 12, under 1 GiB |")
    print(f"| Again / the first time | {again.seconds / large.seconds:.3f}x | under 0.1 |")

"""Two ranks under PyTorch's own profiler. The second takes longer to prepare its data."""

import os
import time
from pathlib import Path

import torch
import torch.distributed as dist


def augment(rank):
    time.sleep(0.01 + 0.05 * rank)


def train(rank):
    dist.init_process_group("gloo", init_method=Path("meeting").absolute().as_uri(), rank=rank, world_size=2)
    gradients = torch.ones(1000)
    schedule = torch.profiler.schedule(wait=0, warmup=2, active=10, repeat=1)
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CPU],
        schedule=schedule,
        record_shapes=True,
        with_stack=True,
        on_trace_ready=lambda done: done.export_chrome_trace(f"traces/rank{rank}.json"),
    ) as profiler:
        for _ in range(12):
            augment(rank)
            dist.all_reduce(gradients)
            profiler.step()
    dist.destroy_process_group()


child = os.fork()
train(int(child == 0))
if child != 0:
    raise SystemExit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

"""A data-parallel job with one slow rank. Usage: torchrun --nproc-per-node 4 ranks.py naive|tuned

In naive, the last rank gets all the long documents, so the others wait for it. tuned deals them out evenly.
"""

import os
import sys
import time
import zlib

import torch
import torch.distributed as dist
from torch import Tensor, nn

STEPS = 12
DOCUMENTS_PER_RANK = 8
SHORT_WORDS = 2_000
LONG_WORDS = 40_000
WIDTH = 512


def count_words(document: str) -> Tensor:
    counts = [0.0] * WIDTH
    for word in document.split():
        counts[zlib.crc32(word.encode()) % WIDTH] += 1
    return torch.tensor(counts)


def documents_of(rank: int, ranks: int, is_tuned: bool) -> list[str]:
    lengths = [SHORT_WORDS] * (DOCUMENTS_PER_RANK * (ranks - 1)) + [LONG_WORDS] * DOCUMENTS_PER_RANK
    own = lengths[rank::ranks] if is_tuned else lengths[rank * DOCUMENTS_PER_RANK : (rank + 1) * DOCUMENTS_PER_RANK]
    return [" ".join(f"word{number}" for number in range(length)) for length in own]


def join_job() -> None:
    local_rank = int(os.environ["LOCAL_RANK"])
    if int(os.environ["LOCAL_WORLD_SIZE"]) > torch.cuda.device_count():
        # NCCL refuses ranks that share a GPU, unless it takes them for different machines.
        os.environ.update(NCCL_HOSTID=f"rank{local_rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
    torch.cuda.set_device(local_rank % torch.cuda.device_count())
    dist.init_process_group("nccl")


def train(is_tuned: bool) -> None:
    documents = documents_of(dist.get_rank(), dist.get_world_size(), is_tuned)
    model = nn.parallel.DistributedDataParallel(
        nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)).cuda()
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-6)
    for step in range(STEPS):
        # The first two steps load kernels and connect the ranks.
        if step == 2:
            start = time.perf_counter()
        batch = torch.stack([count_words(document) for document in documents]).cuda()
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
        torch.cuda.synchronize()
    if dist.get_rank() == 0:
        print(f"{(time.perf_counter() - start) / (STEPS - 2) * 1000:.1f} ms a step")


if __name__ == "__main__":
    if sys.argv[1:] not in (["naive"], ["tuned"]):
        sys.exit("Usage: torchrun --nproc-per-node 4 ranks.py naive|tuned")
    join_job()
    train(sys.argv[1] == "tuned")
    dist.destroy_process_group()

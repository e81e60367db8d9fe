"""A data-parallel job with one slow rank. Usage: torchrun --nproc-per-node 4 ranks.py naive|tuned

In naive, the last rank gets all the long documents, so the others wait for it. tuned deals them out evenly.
With no GPU, the job runs on the CPU.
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


def join_job() -> torch.device:
    if not torch.cuda.is_available():
        dist.init_process_group("gloo")
        return torch.device("cpu")
    local_rank = int(os.environ["LOCAL_RANK"])
    if int(os.environ["LOCAL_WORLD_SIZE"]) > torch.cuda.device_count():
        # NCCL refuses ranks that share a GPU, unless it takes them for different machines.
        os.environ.update(NCCL_HOSTID=f"rank{local_rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
    torch.cuda.set_device(local_rank % torch.cuda.device_count())
    dist.init_process_group("nccl")
    return torch.device("cuda")


def train(device: torch.device, is_tuned: bool) -> None:
    documents = documents_of(dist.get_rank(), dist.get_world_size(), is_tuned)
    model = nn.parallel.DistributedDataParallel(
        nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 1)).to(device)
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-9)
    for step in range(STEPS):
        # The first two steps load kernels and connect the ranks.
        if step == 2:
            start = time.perf_counter()
        batch = torch.stack([count_words(document) for document in documents]).to(device)
        optimizer.zero_grad()
        loss = model(batch).square().mean()
        loss.backward()
        optimizer.step()
        last_loss = loss.item()
    if dist.get_rank() == 0:
        print(f"{(time.perf_counter() - start) / (STEPS - 2) * 1000:.1f} ms a step; the loss is {last_loss:.2f}")


if __name__ == "__main__":
    if sys.argv[1:] not in (["naive"], ["tuned"]):
        sys.exit("Usage: torchrun --nproc-per-node 4 ranks.py naive|tuned")
    train(join_job(), sys.argv[1] == "tuned")
    dist.destroy_process_group()

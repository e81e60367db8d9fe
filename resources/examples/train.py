"""Trains a small transformer on random tokens. Usage: python train.py naive|tuned

naive has the usual faults: it prepares data between the steps, writes attention out, and reads the loss every step.
tuned trains the same model without them.
"""

import random
import sys
import time

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

STEPS = 12
BATCH = 16
TOKENS = 1024
VOCABULARY = 4096
WIDTH = 512
HEADS = 8


def mask_tokens(tokens: list[int]) -> list[int]:
    return [0 if random.random() < 0.15 else token for token in tokens]


class Documents(Dataset[tuple[Tensor, Tensor]]):
    def __len__(self) -> int:
        return STEPS * BATCH

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor]:
        tokens = [random.randrange(1, VOCABULARY) for _ in range(TOKENS)]
        return torch.tensor(mask_tokens(tokens)), torch.tensor(tokens)


class Attention(nn.Module):
    def __init__(self, is_tuned: bool) -> None:
        super().__init__()
        self.is_tuned = is_tuned
        self.project_in = nn.Linear(WIDTH, 3 * WIDTH)
        self.project_out = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.project_in(x).view(BATCH, TOKENS, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        if self.is_tuned:
            mixed = nn.functional.scaled_dot_product_attention(query, key, value)
        else:
            scores = query @ key.transpose(-2, -1) / (WIDTH // HEADS) ** 0.5
            mixed = scores.softmax(-1) @ value
        result: Tensor = self.project_out(mixed.transpose(1, 2).reshape(x.shape))
        return result


class Block(nn.Module):
    def __init__(self, is_tuned: bool) -> None:
        super().__init__()
        self.attention = nn.Sequential(nn.LayerNorm(WIDTH), Attention(is_tuned))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(x)
        result: Tensor = x + self.feed_forward(x)
        return result


def train(is_tuned: bool) -> None:
    layers = [nn.Embedding(VOCABULARY, WIDTH), Block(is_tuned), Block(is_tuned), nn.Linear(WIDTH, VOCABULARY)]
    model = nn.Sequential(*layers).to("cuda", torch.bfloat16)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    loader = DataLoader(Documents(), BATCH, num_workers=4 if is_tuned else 0, pin_memory=is_tuned)
    losses = []
    for step, (masked, tokens) in enumerate(loader):
        # The first two steps load kernels and fill the allocator's cache.
        if step == 2:
            torch.cuda.synchronize()
            start = time.perf_counter()
        guesses = model(masked.to("cuda", non_blocking=is_tuned))
        loss = nn.functional.cross_entropy(guesses.flatten(0, 1), tokens.to("cuda", non_blocking=is_tuned).flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach() if is_tuned else loss.item())
    torch.cuda.synchronize()
    print(f"{(time.perf_counter() - start) / (STEPS - 2) * 1000:.1f} ms a step; the loss is {losses[-1]:.2f}")


if __name__ == "__main__":
    if sys.argv[1:] not in (["naive"], ["tuned"]):
        sys.exit("Usage: python train.py naive|tuned")
    train(sys.argv[1] == "tuned")

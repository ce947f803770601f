"""Trains a network with averaged weights and checkpoints."""

import copy
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from bank import BFLOAT16, DEVICE
from torch import Tensor, nn

WARM_UP = 0.05
DECAY = 0.08
AVERAGED = 0.15
"""The weights that are kept are a moving mean over about this share of the steps so far."""
STEPS_PER_AVERAGE, STEPS_PER_CHECKPOINT = 10, 100


def low_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=BFLOAT16)


def train(
    network: nn.Module,
    loss: Callable[[], Tensor],
    rate_of: Callable[[str], float],
    steps: int,
    checkpoint: Path,
) -> nn.Module:
    """Returns the averaged network. A run that was stopped goes on from its checkpoint.

    `loss` draws a batch and scores the network on it. `rate_of` gives a weight's learning rate by its name.
    """
    network.to(DEVICE, memory_format=torch.channels_last).train()
    average = copy.deepcopy(network).eval().requires_grad_(False)
    optimiser, done, losses = _optimiser(network, rate_of), 0, []
    parts = network, average, optimiser
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location=DEVICE)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    torch.manual_seed(done)
    for step in range(done + 1, steps + 1):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(step / (WARM_UP * steps), 1.02 - step / steps)
        latest = loss()
        latest.backward()
        optimiser.step()
        optimiser.zero_grad()
        losses.append(latest.item())
        if step % STEPS_PER_AVERAGE == 0:
            for kept, weights in zip(average.parameters(), network.parameters(), strict=True):
                kept.lerp_(weights.detach(), min(1, STEPS_PER_AVERAGE / (AVERAGED * step + 5)))
        if step % STEPS_PER_CHECKPOINT == 0 or step == steps:
            torch.save((step, *(part.state_dict() for part in parts)), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(
                f"step {step}, loss {sum(losses) / len(losses):.3f}, {time.process_time():.0f} s", flush=True
            )
            losses.clear()
    return average


def _optimiser(network: nn.Module, rate_of: Callable[[str], float]) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            groups[rate_of(name), DECAY if weights.ndim > 1 else 0].append(weights)
    return torch.optim.AdamW(
        [
            {"params": weights, "peak": rate, "weight_decay": decay}
            for (rate, decay), weights in groups.items()
        ],
        fused=True,
    )

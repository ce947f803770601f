"""Trains networks side by side, and keeps a moving mean of their weights."""

import copy
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from bank import BFLOAT16, DEVICE
from torch import Tensor, nn

WARM_UP = 0.05
DECAY = 0.08
LONGEST_GRADIENT = 2.0
AVERAGED = 0.15
"""The weights that are kept are a moving mean over about this share of the steps so far."""
STEPS_PER_ROUND = 10
"""The learning rate and the mean change once a round."""
ROUNDS_PER_REPORT = 100
RECORDED = DEVICE.type == "cuda"
"""A GPU replays a recorded step, since these networks are too small to keep it busy otherwise."""


class Lesson(NamedTuple):
    network: nn.Module
    loss: Callable[[], Tensor]
    """Draws a batch and scores the network on it."""
    rate_of: Callable[[str], float]
    """Gives a weight's learning rate by its name."""
    checkpoint: Path


def low_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=BFLOAT16, cache_enabled=False)


def train(lessons: Sequence[Lesson], steps: int) -> list[nn.Module]:
    """Returns the averaged networks. One that has a checkpoint is read from it, and not trained again."""
    due = [lesson for lesson in lessons if not lesson.checkpoint.exists()]
    for group in [due] if RECORDED else [[lesson] for lesson in due]:
        _train_together(group, steps)
    for lesson in lessons:
        lesson.network.load_state_dict(torch.load(lesson.checkpoint, map_location="cpu"))
    return [lesson.network.to(DEVICE).eval() for lesson in lessons]


def _train_together(lessons: Sequence[Lesson], steps: int) -> None:
    learners, start = [_Learner(lesson) for lesson in lessons], time.monotonic()
    for number, step in enumerate(range(STEPS_PER_ROUND, steps + 1, STEPS_PER_ROUND), 1):
        for learner in learners:
            learner.learn(min(step / (WARM_UP * steps), 1.02 - step / steps), step)
        if number % ROUNDS_PER_REPORT == 0:
            losses = " ".join(f"{learner.latest_loss():.2f}" for learner in learners)
            print(f"step {step}, {time.monotonic() - start:.0f} s, loss {losses}", flush=True)
    for learner in learners:
        learner.save()


class _Learner:
    """Holds one network in training. On a GPU it has a stream of its own, so that several run at once."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        lesson.network.to(DEVICE, memory_format=torch.channels_last).train()
        self._average = copy.deepcopy(lesson.network)
        self._optimiser = _optimiser(lesson.network, lesson.rate_of)
        self._loss = torch.zeros((), device=DEVICE)
        self._weights, self._means = (
            [part for part in network.state_dict().values() if part.is_floating_point()]
            for network in (lesson.network, self._average)
        )
        self._stream = torch.cuda.Stream() if RECORDED else None
        self._step = self._recorded_step() if RECORDED else self._plain_step

    def learn(self, share_of_rate: float, step: int) -> None:
        with torch.cuda.stream(self._stream):
            for group in self._optimiser.param_groups:
                group["lr"].fill_(group["peak"] * share_of_rate)
            for _ in range(STEPS_PER_ROUND):
                self._step()
            torch._foreach_lerp_(self._means, self._weights, min(1, STEPS_PER_ROUND / (AVERAGED * step + 5)))

    def latest_loss(self) -> float:
        with torch.cuda.stream(self._stream):
            return self._loss.item()

    def save(self) -> None:
        with torch.cuda.stream(self._stream):
            torch.save(self._average.cpu().state_dict(), self._lesson.checkpoint)

    def _plain_step(self) -> None:
        loss = self._lesson.loss()
        loss.backward()
        nn.utils.clip_grad_norm_(self._lesson.network.parameters(), LONGEST_GRADIENT)
        self._optimiser.step()
        self._optimiser.zero_grad()
        self._loss.lerp_(loss.detach(), 0.02)

    def _recorded_step(self) -> Callable[[], None]:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            for _ in range(2):
                self._plain_step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=self._stream):
            self._plain_step()
        return graph.replay


def _optimiser(network: nn.Module, rate_of: Callable[[str], float]) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            groups[rate_of(name), DECAY if weights.ndim > 1 else 0].append(weights)
    return torch.optim.AdamW(
        [
            {"params": weights, "lr": torch.zeros((), device=DEVICE), "peak": rate, "weight_decay": decay}
            for (rate, decay), weights in groups.items()
        ],
        fused=True,
        capturable=RECORDED,
    )

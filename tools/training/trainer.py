"""The optimiser's loop."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.optim import AdamW, Optimizer

from training.checkpoint import Progress
from training.model import Model

WARM_UP_STEPS = 200
MAX_WARM_UP = 0.1  # of the run
FINAL_RATE = 0.01  # of the peak
EPSILON = 1e-9  # a rare input's gradient is as small as Adam's usual one
# The host waits for the device only between bursts, to read the clock.
BURST_STEPS = 32


@dataclass(frozen=True)
class Schedule:
    """A run ends at the first of its two limits, and its learning rate follows the nearer."""

    positions: float
    seconds: float
    peak_rate: float

    def done(self, progress: Progress) -> float:
        return min(1, max(progress.positions / self.positions, progress.seconds / self.seconds))

    def rate(self, progress: Progress) -> float:
        done = self.done(progress)
        warmth = max(progress.steps / WARM_UP_STEPS, done / MAX_WARM_UP)
        cosine = (1 + math.cos(math.pi * done)) / 2
        return self.peak_rate * max(FINAL_RATE, min(warmth, cosine))


def make_optimizer(model: Model, weight_decay: float) -> Optimizer:
    named = dict(model.named_parameters())
    biases = [name for name in named if name.endswith("biases")]
    groups: list[dict[str, Any]] = [
        {"params": [(name, named[name]) for name in named if name not in biases]},
        {"params": [(name, named[name]) for name in biases], "weight_decay": 0.0},
    ]
    return AdamW(groups, weight_decay=weight_decay, eps=EPSILON, fused=True)


@dataclass
class Trainer:
    model: Model
    optimizer: Optimizer
    backward: Callable[[Tensor], Tensor]
    batches: Iterator[Tensor]
    schedule: Schedule
    progress: Progress

    def train_until(self, goal: float, interrupted: Callable[[], bool]) -> float:
        """Takes a step, and more until `goal` of the run is done. Returns their mean loss."""
        total = torch.zeros((), device=next(self.model.parameters()).device)
        steps = 0
        started = time.monotonic() - self.progress.seconds
        while True:
            total += self._step()
            steps += 1
            finished = self.schedule.done(self.progress) >= goal or interrupted()
            if finished or steps % BURST_STEPS == 0:
                mean_loss = float(total) / steps
            self.progress.seconds = time.monotonic() - started
            if finished:
                return mean_loss

    def _step(self) -> Tensor:
        batch = next(self.batches)
        for group in self.optimizer.param_groups:
            group["lr"] = self.schedule.rate(self.progress)
        loss = self.backward(batch)
        self.optimizer.step()
        self.model.clip()
        self.progress.steps += 1
        self.progress.positions += len(batch)
        return loss

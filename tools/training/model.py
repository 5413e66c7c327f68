"""The network in floating point. It rounds wherever the engine does, and so trains for that."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import network_file as shape
from network_file import BUCKETS, DENSE1, DENSE_ONE, KING_BUCKETS, PAIRS, PART, WIDTH, Network
from training.features import Features
from training.first_layer import first_layer, stepped

INITIAL_SPREADS = {
    "shared_rows": 0.04,
    "output": 0.03,
    "dense1": 0.06,
    "dense2": 0.2,
    "dense_output": 0.15,
}
INITIAL_BIASES = {"biases": 0.1, "dense1_biases": 0.1, "dense2_biases": 0.1}
MOST_DENSE = (DENSE_ONE - 1) / DENSE_ONE
# Shifts stand in for divisions by 255, which makes every sum this much larger than its weights say.
OUTPUT_GAIN = shape.PRODUCT_STEP * DENSE_ONE / shape.ACTIVATION_ONE**2


class Prediction(NamedTuple):
    scores: Tensor  # in units of 400 centipawns
    activity: Tensor  # the mean of the first layer's products


class WholeNumbers(torch.autograd.Function):
    """Weights as the file holds them, with the gradient that they would have had unrounded."""

    @staticmethod
    def forward(context: Any, weights: Tensor, one: int) -> Tensor:
        context.one = one
        return (weights * one).round_()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient * context.one, None


def in_bucket(weights: Tensor, inputs: Tensor, chosen: Tensor) -> Tensor:
    """One product serves all output buckets, and each position keeps the part that is its own."""
    every = (inputs @ weights.flatten(0, 1).to(inputs.dtype).T).view(len(inputs), BUCKETS, -1)
    return (every * chosen.to(every.dtype)[:, :, None]).sum(dim=1).float()


class Model(nn.Module):
    """Has a parameter for each part of the file. All king buckets also add `shared_rows` to their
    own, so that the rare ones learn from the common ones."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        shapes = {part.name: part.shape for part in shape.PARTS}
        shapes["rows"] = (KING_BUCKETS, shape.BUCKET_INPUTS, WIDTH)
        shapes["shared_rows"] = (1, shape.BUCKET_INPUTS, WIDTH)
        for name, size in shapes.items():
            values = torch.full(size, INITIAL_BIASES.get(name, 0.0))
            if name in INITIAL_SPREADS:  # all buckets start alike
                values += INITIAL_SPREADS[name] * torch.randn(size[1:], generator=generator)
            self.register_parameter(name, nn.Parameter(values))

    def integers(self, name: str) -> Tensor:
        weights: Tensor = self.get_parameter(name)
        if name == "rows":
            weights = (weights + self.get_parameter("shared_rows")).view(-1, WIDTH)
        whole: Tensor = WholeNumbers.apply(weights, PART[name].one)  # type: ignore[no-untyped-call]
        return whole

    def rounded(self, name: str) -> Tensor:
        return self.integers(name) / PART[name].one

    def products(self, features: Features, dtype: torch.dtype) -> Tensor:
        return first_layer(self.integers("rows"), self.integers("biases"), features, dtype)

    def dense_layers(self, sums: Tensor, chosen: Tensor, dtype: torch.dtype) -> Tensor:
        first = stepped(sums + chosen @ self.rounded("dense1_biases"), DENSE_ONE, torch.floor)
        first = functional.hardtanh(first, -MOST_DENSE, MOST_DENSE)
        hidden = torch.cat([first.relu(), stepped(first * first, DENSE_ONE, torch.floor)], dim=1)
        second = in_bucket(self.rounded("dense2"), hidden.to(dtype), chosen)
        second = functional.hardtanh(second + chosen @ self.rounded("dense2_biases"), 0, MOST_DENSE)
        return (second * (chosen @ self.rounded("dense_output"))).sum(dim=1)

    def forward(self, features: Features, dtype: torch.dtype = torch.float32) -> Prediction:
        """The wide tensors all take `dtype`."""
        buckets = torch.arange(BUCKETS, device=features.planes.device)
        chosen = (features.output_buckets[:, None] == buckets).float()
        output = self.rounded("output")[:, None, :]
        weights = torch.cat(
            [self.rounded("dense1"), output, torch.full_like(output, 1 / WIDTH)], dim=1
        )
        sums = in_bucket(weights, self.products(features, dtype), chosen)
        first, direct, activity = torch.split(sums, [DENSE1, 1, 1], dim=1)
        total = direct.flatten() + self.dense_layers(first, chosen, dtype)
        biases = (chosen * self.rounded("output_biases")).sum(dim=1)
        return Prediction(OUTPUT_GAIN * total + biases, activity.mean())

    @torch.no_grad()
    def clip(self) -> None:
        """Keeps every weight where the engine's integers can hold it."""
        for part in shape.PARTS:
            most = part.limit / part.one
            if part.name == "rows":
                shared = self.get_parameter("shared_rows")
                self.get_parameter("rows").clamp_(-most - shared, most - shared)
            else:
                self.get_parameter(part.name).clamp_(-most, most)

    def quantise(self) -> Network:
        return {name: self.integers(name).detach().cpu().numpy().astype(np.int64) for name in PART}

    @torch.no_grad()
    def load(self, weights: dict[str, Tensor]) -> None:
        """Takes parts of a network, in floating point. What the king buckets have in common goes
        into the shared rows, since weight decay would otherwise wear it away in the rare ones."""
        for name, values in weights.items():
            self.get_parameter(name).copy_(values.view_as(self.get_parameter(name)))
        rows, shared = self.get_parameter("rows"), self.get_parameter("shared_rows")
        shared.copy_(rows.mean(dim=0))
        rows.sub_(shared)

    @torch.no_grad()
    def part_copies(self) -> None:
        """A widened network has each neuron twice. Without a difference, however far below what
        the file can hold, the two would get the same gradient for ever."""
        shared = self.get_parameter("shared_rows")[..., PAIRS:]
        noise = torch.rand(shared.shape, generator=torch.Generator().manual_seed(0)) - 0.5
        shared += noise.to(shared.device) / (2 * shape.ACTIVATION_ONE)

    @classmethod
    def from_network(cls, network: Network) -> "Model":
        """Dense layers that do nothing, as in a widened network, get random weights below their
        output, or they could never learn."""
        model = cls()
        is_widened = not network["dense_output"].any()
        idle = ("dense1", "dense2") if is_widened else ()
        model.load(
            {
                name: torch.tensor(values) / PART[name].one
                for name, values in network.items()
                if not name.startswith(idle)
            }
        )
        if is_widened:
            model.part_copies()
        return model

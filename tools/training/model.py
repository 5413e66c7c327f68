"""The network in floating point, and its way to and from the engine's integers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

import network_file as shape
from network_file import BUCKETS, INPUTS, WIDTH, Network
from training.features import Features

INITIAL_ROW_SPREAD = 0.04
INITIAL_BIAS = 0.1
INITIAL_OUTPUT_SPREAD = 0.03

# For each parameter: the integer that stands for 1.0, and the greatest integer allowed.
SCALES = {
    "rows": (shape.ACTIVATION_ONE, shape.MAX_ROW_WEIGHT),
    "biases": (shape.ACTIVATION_ONE, shape.MAX_ROW_WEIGHT),
    "output": (shape.OUTPUT_ONE, shape.MAX_OUTPUT_WEIGHT),
    "output_biases": (shape.OUTPUT_BIAS_ONE, shape.MAX_OUTPUT_BIAS),
}


class Model(nn.Module):
    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        rows = torch.randn(INPUTS, WIDTH, generator=generator)
        output = torch.randn(2, WIDTH, generator=generator)
        self.rows = nn.Parameter(rows * INITIAL_ROW_SPREAD)
        self.biases = nn.Parameter(torch.full((WIDTH,), INITIAL_BIAS))
        self.output = nn.Parameter((output * INITIAL_OUTPUT_SPREAD).repeat(BUCKETS, 1, 1))
        self.output_biases = nn.Parameter(torch.zeros(BUCKETS))

    def forward(self, features: Features) -> Tensor:
        """Scores in units of 400 centipawns. The wide tensors all take the inputs' type."""
        dtype = features.inputs.dtype
        sums = torch.addmm(
            self.biases.to(dtype), features.inputs.view(-1, INPUTS), self.rows.to(dtype)
        )
        activations = functional.hardtanh(sums, 0.0, 1.0).view(-1, 2 * WIDTH)
        outputs = (activations * activations) @ self.output.to(dtype).view(BUCKETS, -1).T
        return (outputs.float() + self.output_biases).gather(1, features.buckets).flatten()

    def clip(self) -> None:
        """Keeps every weight where the engine's integers can hold it."""
        for name, parameter in self.named_parameters():
            one, limit = SCALES[name]
            parameter.detach().clamp_(-limit / one, limit / one)

    def quantise(self) -> Network:
        integers = {
            name: (parameter.detach().cpu() * SCALES[name][0]).round().long().numpy()
            for name, parameter in self.named_parameters()
        }
        return Network(**integers)

    @classmethod
    def from_network(cls, network: Network) -> "Model":
        model = cls()
        model.load_state_dict(
            {name: torch.tensor(getattr(network, name)) / one for name, (one, _) in SCALES.items()}
        )
        return model

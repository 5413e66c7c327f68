"""The network in floating point, and its way to and from the engine's integers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

import network_file as shape
from network_file import INPUTS, PIECE_TYPES, WIDTH, Network

INITIAL_ROW_SPREAD = 0.04
INITIAL_BIAS = 0.1
INITIAL_OUTPUT_SPREAD = 0.03

# For each parameter: the integer that stands for 1.0, and the greatest integer allowed.
SCALES = {
    "rows": (shape.ACTIVATION_ONE, shape.MAX_ROW_WEIGHT),
    "biases": (shape.ACTIVATION_ONE, shape.MAX_ROW_WEIGHT),
    "output": (shape.OUTPUT_ONE, shape.MAX_OUTPUT_WEIGHT),
    "output_bias": (shape.OUTPUT_BIAS_ONE, shape.MAX_OUTPUT_BIAS),
}


class Model(nn.Module):
    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        rows = torch.randn(INPUTS, WIDTH, generator=generator)
        output = torch.randn(2, WIDTH, generator=generator)
        self.rows = nn.Parameter(rows * INITIAL_ROW_SPREAD)
        self.biases = nn.Parameter(torch.full((WIDTH,), INITIAL_BIAS))
        self.output = nn.Parameter(output * INITIAL_OUTPUT_SPREAD)
        self.output_bias = nn.Parameter(torch.zeros(()))

    def forward(self, inputs: Tensor) -> Tensor:
        """Scores in units of 400 centipawns. The wide tensors all take the inputs' type."""
        rows = self.rows.to(inputs.dtype)
        # The other side sees colours swapped and ranks reversed. Doing that to the weights
        # lets one matrix product serve both sides.
        opposite = rows.view(2, PIECE_TYPES, 8, 8, WIDTH).flip(0, 2).reshape(INPUTS, WIDTH)
        biases = torch.cat([self.biases, self.biases]).to(inputs.dtype)
        sums = torch.addmm(biases, inputs, torch.cat([rows, opposite], dim=1))
        activations = functional.hardtanh(sums, 0.0, 1.0)
        output = self.output.to(inputs.dtype).view(-1, 1)
        return ((activations * activations) @ output).float().flatten() + self.output_bias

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
        output_bias = int(integers.pop("output_bias"))
        return Network(**integers, output_bias=output_bias)

    @classmethod
    def from_network(cls, network: Network) -> "Model":
        model = cls()
        model.load_state_dict(
            {name: torch.tensor(getattr(network, name)) / one for name, (one, _) in SCALES.items()}
        )
        return model

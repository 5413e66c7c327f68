"""The sparse first layer and its pairwise products, rounded as the engine rounds them."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from network_file import ACTIVATION_ONE, DENSE_ONE, PAIRS, PRODUCT_STEP, SQUARES, WIDTH
from training.device import has_bf16
from training.features import EMPTY, Features


def stepped(values: Tensor, one: int, rounding: Callable[[Tensor], Tensor] = torch.round) -> Tensor:
    """Multiples of 1 / `one`, with the gradient that the values would have had unrounded."""
    return values + (rounding(values.detach() * one) / one - values.detach())


def plain_products(rows: Tensor, biases: Tensor, features: Features) -> Tensor:
    """Runs anywhere, and is what the GPU's kernels are tested against."""
    occupied = features.planes != EMPTY
    inputs = features.planes.long() * SQUARES + torch.arange(SQUARES, device=rows.device)
    counts = occupied.sum(dim=1)
    sums = functional.embedding_bag(inputs[occupied], rows, counts.cumsum(0) - counts, mode="sum")
    active = functional.hardtanh(sums + biases, 0, ACTIVATION_ONE)
    products = active[:, :PAIRS] * active[:, PAIRS:] / PRODUCT_STEP
    return stepped(products + 0.5, 1, torch.floor).view(-1, WIDTH) / DENSE_ONE


def first_layer(rows: Tensor, biases: Tensor, features: Features, dtype: torch.dtype) -> Tensor:
    """[N, WIDTH] inputs of the dense layers. The weights are whole numbers, as in the file."""
    if not has_bf16(rows.device):  # Triton serves the same cards: Ampere and later
        return plain_products(rows, biases, features).to(dtype)
    from training.kernels import tiled_products  # Triton comes only with PyTorch for CUDA

    return tiled_products(rows, biases, features, dtype)

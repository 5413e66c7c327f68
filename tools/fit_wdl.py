#!/usr/bin/env python3
"""Fits a win/draw/loss model to self-play records. See docs/contributing/training.md."""

import argparse
import json
from pathlib import Path

import torch
from torch import Tensor

from common.ending import exit_with
from common.own_output import refuse_redirection_into
from rookery.arguments import count
from rookery.files import InputError
from training import records
from training.device import add_device_flag, choose_device

MATERIAL_BY_TYPE = (0, 1, 3, 3, 5, 9, 0, 0)
OPENING_MATERIAL = 78
MAX_SCORE = 1000  # beyond this a position says little about where draws end
OUTCOMES = 3
TALLY_SHAPE = (2 * MAX_SCORE + 1, OPENING_MATERIAL + 1, OUTCOMES)
FIRST_GUESS = 150.0
MAX_ITERATIONS = 200


def tally(chunk: Tensor) -> Tensor:
    """Counts of quiet positions by score, material and result."""
    chunk = chunk[records.is_quiet(chunk) & (records.scores(chunk).int().abs() <= MAX_SCORE)]
    types = records.boards(chunk, records.occupancy(chunk)) & records.TYPE_MASK
    values = torch.tensor(MATERIAL_BY_TYPE, device=chunk.device)
    material = values[types.long()].sum(dim=1).clamp(max=OPENING_MATERIAL)
    cells = (records.scores(chunk).long() + MAX_SCORE) * TALLY_SHAPE[1] + material
    cells = cells * OUTCOMES + records.results(chunk)
    return cells.bincount(minlength=torch.Size(TALLY_SHAPE).numel()).view(TALLY_SHAPE).cpu()


def tally_files(paths: list[Path], per_file: int, device: torch.device) -> Tensor:
    counts = torch.zeros(TALLY_SHAPE, dtype=torch.int64)
    for path in paths:
        for chunk in records.read_chunks(path, min(records.count_records(path), per_file), device):
            counts += tally(chunk)
    return counts


def chances(parameters: Tensor, scores: Tensor, material: Tensor) -> Tensor:
    """[N, 3] for loss, draw and win. The parameters are [midpoint, spread][bare, opening]."""
    midpoint, spread = torch.lerp(parameters[:, :1], parameters[:, 1:], material / OPENING_MATERIAL)
    win = torch.sigmoid((scores - midpoint) / spread)
    loss = torch.sigmoid((-scores - midpoint) / spread)
    return torch.stack([loss, 1 - win - loss, win], dim=1)


def fit(counts: Tensor) -> Tensor:
    """The parameters of greatest likelihood, fitted as logarithms to keep them positive."""
    scores, material = counts.sum(dim=2).nonzero().T
    shares = counts[scores, material].double() / counts.sum()
    logarithms = torch.full((2, 2), FIRST_GUESS, dtype=torch.float64).log().requires_grad_()
    optimizer = torch.optim.LBFGS(
        [logarithms], max_iter=MAX_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def surprise() -> Tensor:
        optimizer.zero_grad()
        predicted = chances(logarithms.exp(), scores.double() - MAX_SCORE, material.double())
        loss = -(shares * predicted.clamp(min=torch.finfo(torch.float64).eps).log()).sum()
        torch.autograd.backward(loss)
        return loss

    optimizer.step(surprise)  # type: ignore[no-untyped-call]
    return logarithms.detach().exp()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="files from `rookery selfplay`")
    parser.add_argument("--records", type=count, default="10M", help="of each file (default 10M)")
    add_device_flag(parser)
    args = parser.parse_args()
    refuse_redirection_into(*args.data)
    counts = tally_files(args.data, args.records, choose_device(parser, args.device))
    losses, draws, wins = counts.sum(dim=(0, 1)).tolist()
    if not draws or not wins + losses:
        raise InputError("the fit needs quiet positions from both drawn and decided games")
    model = {
        name: {"bare": round(bare, 1), "opening": round(opening, 1)}
        for name, (bare, opening) in zip(("midpoint", "spread"), fit(counts).tolist(), strict=True)
    }
    print(json.dumps({"positions": losses + draws + wins, **model}))
    return 0


if __name__ == "__main__":
    exit_with(main)

#!/usr/bin/env python3
"""Builds an untrained network from piece and square values, to play the first games with.

Its neurons are near copies of each other, so training should start from random weights instead."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import network_file as shape
from common.ending import exit_with
from network_file import Integers, Network, opposite_view, widen, write_network

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(shape.PIECE_TYPES)


class Value(NamedTuple):
    middlegame: float
    endgame: float


MATERIAL = (
    Value(85, 105),
    Value(320, 305),
    Value(335, 325),
    Value(470, 540),
    Value(980, 990),
    Value(0, 0),
)
TEMPO = 10
PHASE_WEIGHTS = (0, 1, 1, 2, 4, 0)
OPENING_PHASE = 24

# A neuron holds p + x for one side and p - x for the other, so opposite output weights give
# (p + x)^2 - (p - x)^2 = 4px. In steady neurons p is constant; in tapered ones it follows the
# phase. The sizes leave room for nine queens a side before an activation clips.
STEADY_NEURONS = 384
STEADY_BIAS = 128
STEADY_OUTPUT = 6
TAPERED_NEURONS = shape.PAIRS - STEADY_NEURONS
TAPERED_BIAS = 32
TAPERED_PER_PHASE = 2
TAPERED_OUTPUT = 16
OUTPUT_BIAS_ONE = shape.PART["output_biases"].one
SUM_PER_CENTIPAWN = shape.ACTIVATION_ONE * OUTPUT_BIAS_ONE / shape.CENTIPAWNS_PER_UNIT


def square_value(piece: int, square: int) -> Value:
    """What standing on the square adds, for the side whose first rank is rank 0."""
    rank, file = divmod(square, 8)
    inward = min(file, 7 - file)  # 0 on a rook's file, 3 on a centre file
    centrality = inward + min(rank, 7 - rank) - 3  # -3 in a corner, 3 in the centre
    at_home = rank == 0
    if piece == PAWN:
        steps = max(rank - 1, 0)
        space = (-2, -3, 3, 12)[inward] * min(steps, 2) - 10 * (inward == 3)
        return Value(space + 0.5 * steps**3, 0.8 * steps**3 + 2 * steps)
    if piece == KNIGHT:
        return Value(11 * centrality + 3 * min(rank, 5) - 10, 9 * centrality)
    if piece == BISHOP:
        on_long_diagonal = file in (rank, 7 - rank)
        return Value(4 * centrality + 8 * on_long_diagonal - 12 * at_home, 5 * centrality)
    if piece == ROOK:
        return Value(4 * inward + 22 * (rank == 6) - 6, 2 * rank + 8 * (rank == 6) - 6)
    if piece == QUEEN:
        return Value(2 * centrality, 7 * centrality)
    shelter = (20, 35, 5, -10)[inward]
    return Value(shelter - 25 * min(rank, 4), 13 * centrality + 2 * min(rank, 5))


def own_values() -> NDArray[np.float64]:
    """Middlegame and endgame centipawns, by the input of a side's own piece."""
    inputs = (divmod(index, shape.SQUARES) for index in range(shape.INPUTS_PER_SIDE))
    return np.array(
        [np.add(MATERIAL[piece], square_value(piece, at)) for piece, at in inputs], float
    )


def spread(totals: NDArray[np.float64], neurons: int) -> Integers:
    """Rows that add up to the totals for own pieces and to their negatives for the opponent's."""
    own = np.arange(shape.INPUTS_PER_SIDE)
    # Each piece starts its remainder at another neuron, so that none collects them all.
    dither = (np.arange(neurons) + 37 * own[:, None]) % neurons
    rows = np.zeros((shape.BUCKET_INPUTS, neurons), np.int64)
    rows[own] = (np.rint(totals).astype(np.int64)[:, None] + dither) // neurons
    rows[opposite_view(own)] = -rows[own]
    return rows


def seed_network() -> Network:
    middlegame, endgame = own_values().T * SUM_PER_CENTIPAWN / 4
    slope = (middlegame - endgame) / (OPENING_PHASE * TAPERED_PER_PHASE)
    steady = spread(
        (endgame - slope * TAPERED_BIAS) / (STEADY_BIAS * STEADY_OUTPUT), STEADY_NEURONS
    )
    phases = np.tile(np.repeat(PHASE_WEIGHTS, shape.SQUARES), 2)
    tapered = spread(slope / TAPERED_OUTPUT, TAPERED_NEURONS) + TAPERED_PER_PHASE * phases[:, None]
    groups = [STEADY_NEURONS, TAPERED_NEURONS]
    output = np.repeat([STEADY_OUTPUT, TAPERED_OUTPUT], groups)
    return widen(
        {
            "rows": np.hstack([steady, tapered]),
            "biases": np.repeat([STEADY_BIAS, TAPERED_BIAS], groups),
            "output": np.concatenate([output, -output]),
            "output_biases": np.array([TEMPO * OUTPUT_BIAS_ONE // shape.CENTIPAWNS_PER_UNIT]),
        }
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="the .nnue file to write")
    write_network(seed_network(), parser.parse_args().output)
    return 0


if __name__ == "__main__":
    exit_with(main)

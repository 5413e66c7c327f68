"""Records into the network's inputs, with no step that waits for the device."""

from typing import NamedTuple

import torch
from torch import Tensor

from network_file import (
    BUCKETS,
    FILE_E,
    FLIP_FILES,
    FLIP_RANKS,
    INPUTS,
    INPUTS_PER_SIDE,
    MEN_PER_BUCKET,
    PIECE_TYPES,
    SQUARES,
)
from training.records import BLACK_PIECE, PIECE_CODES, TYPE_MASK, black_to_move, boards, occupancy

KING_CODE = PIECE_TYPES  # White's
MIRRORED_VIEW = 2  # added to a view, which is otherwise 0 for White and 1 for Black


class Features(NamedTuple):
    inputs: Tensor  # [N, 2, 768] ones and zeros: the side to move's view, then the other's
    buckets: Tensor  # [N, 1]


def input_of(view: int, piece: int, square: int) -> int:
    """An empty square gets the input of an own pawn there, which no other square can have."""
    black, mirrored = view % 2 == 1, view >= MIRRORED_VIEW
    square ^= FLIP_RANKS * black ^ FLIP_FILES * mirrored
    piece_type = (piece & TYPE_MASK) - 1
    if not 0 <= piece_type < PIECE_TYPES:
        return square
    return INPUTS_PER_SIDE * ((piece >= BLACK_PIECE) != black) + SQUARES * piece_type + square


class Encoder:
    def __init__(self, device: torch.device, dtype: torch.dtype) -> None:
        inputs = [
            input_of(view, piece, square)
            for view in range(2 * MIRRORED_VIEW)
            for piece in range(PIECE_CODES)
            for square in range(SQUARES)
        ]
        self._inputs = torch.tensor(inputs, device=device)
        self._squares = torch.arange(SQUARES, device=device)
        self._right_half = self._squares & FILE_E != 0
        self._sides = torch.arange(2, dtype=torch.uint8, device=device)
        self._dtype = dtype

    def encode(self, records: Tensor) -> Features:
        occupied = occupancy(records)
        pieces = boards(records, occupied)[:, None, :]
        colours = (black_to_move(records)[:, None] ^ self._sides)[:, :, None]
        kings = pieces == KING_CODE + BLACK_PIECE * colours
        mirrored = (kings & self._right_half).any(dim=2, keepdim=True)
        views = torch.add(colours, mirrored, alpha=MIRRORED_VIEW)
        codes = torch.add(pieces, views, alpha=PIECE_CODES)
        inputs = self._inputs.take(torch.add(self._squares, codes, alpha=SQUARES))
        dense = torch.zeros(len(records), 2, INPUTS, dtype=self._dtype, device=records.device)
        dense.scatter_(2, inputs, occupied.to(self._dtype)[:, None, :].expand_as(inputs))
        buckets = (occupied.sum(dim=1, keepdim=True) - 1) // MEN_PER_BUCKET
        return Features(dense, buckets.clamp_(0, BUCKETS - 1))

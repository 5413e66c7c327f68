"""Records into the network's inputs, with no step that waits for the device."""

import torch
from torch import Tensor

from network_file import FLIP_FILES, FLIP_RANKS, INPUTS, INPUTS_PER_SIDE, PIECE_TYPES, SQUARES
from training.records import BLACK_PIECE, PIECE_CODES, TYPE_MASK, black_to_move, boards, occupancy

MIRRORED_VIEW = 2  # added to a view, which is otherwise 0 for White and 1 for Black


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
        self._dtype = dtype

    def encode(self, records: Tensor, mirrored: int = 0) -> Tensor:
        """[N, 768] ones and zeros for the side to move; the first rows left-right mirrored."""
        occupied = occupancy(records)
        views = black_to_move(records)
        views[:mirrored].add_(MIRRORED_VIEW)
        pieces = boards(records, occupied) + PIECE_CODES * views[:, None]
        inputs = self._inputs.take(torch.add(self._squares, pieces.long(), alpha=SQUARES))
        dense = torch.zeros(len(records), INPUTS, dtype=self._dtype, device=records.device)
        return dense.scatter_(1, inputs, occupied.to(self._dtype))

"""Records into the network's inputs, with no step that waits for the device."""

from typing import NamedTuple

import torch
from torch import Tensor

from network_file import BUCKETS, FILE_E, KING_BUCKET_OF, PIECE_TYPES, PIECES_PER_BUCKET, PLANES
from training.records import BLACK_PIECE, TYPE_MASK, black_to_move, boards, occupancy

EMPTY = 255
KING_PLANE = PIECE_TYPES - 1


class Features(NamedTuple):
    """A position has two views in a row: the side to move's, then the other's."""

    # [2N, 64] bytes. A piece is the input 64 * plane + square, and its plane counts through all
    # the king buckets. Other squares are EMPTY.
    planes: Tensor
    king_buckets: Tensor  # [2N] bytes
    output_buckets: Tensor  # [N] bytes


class Encoder:
    def __init__(self, device: torch.device) -> None:
        self._king_buckets = torch.tensor(KING_BUCKET_OF, dtype=torch.uint8, device=device)
        self._sides = torch.arange(2, dtype=torch.uint8, device=device)

    def encode(self, records: Tensor) -> Features:
        occupied = occupancy(records)
        pieces = boards(records, occupied).view(-1, 1, 8, 8)
        black = (black_to_move(records)[:, None] ^ self._sides).bool()[:, :, None, None]
        pieces = torch.where(black, pieces.flip(2), pieces)
        theirs = ((pieces >= BLACK_PIECE) ^ black).byte()
        planes = torch.add((pieces & TYPE_MASK) - 1, theirs, alpha=PIECE_TYPES)
        planes = planes.masked_fill_(pieces == 0, EMPTY).view(-1, 8, 8)
        mirrored = (planes[:, :, FILE_E:] == KING_PLANE).flatten(1).any(dim=1)
        planes = torch.where(mirrored[:, None, None], planes.flip(2), planes)
        kings = planes[:, :, :FILE_E] == KING_PLANE
        king_buckets = (kings * self._king_buckets).flatten(1).amax(dim=1)
        planes = planes.flatten(1)
        planes = torch.where(planes == EMPTY, planes, planes + PLANES * king_buckets[:, None])
        output_buckets = (occupied.sum(dim=1, dtype=torch.uint8) - 1) // PIECES_PER_BUCKET
        return Features(planes, king_buckets, output_buckets.clamp_(0, BUCKETS - 1))

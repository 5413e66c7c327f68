"""Self-play records, as rows of 32 bytes on a device. See docs/contributing/training.md."""

import struct
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from network_file import PIECE_TYPES
from rookery.files import InputError

MAGIC = b"ROOKDATA"
VERSION = 1
HEADER = struct.Struct("<8sII16x")
RECORD_SIZE = 32
CHUNK_RECORDS = 1 << 20

OCCUPIED_BYTES = slice(0, 8)
PIECE_BYTES = slice(8, 24)
SCORE_WORD = 12  # in 16-bit words
PLY_WORD = 14
FLAGS_BYTE = 31

BLACK_TO_MOVE = 1
RESULT_SHIFT = 1
RESULT_MASK = 3
LOSS, DRAW, WIN = range(3)
IN_CHECK = 8
NOISY_MOVE = 16
MATE_BOUND = 31746

BLACK_PIECE = 8
TYPE_MASK = 7
MAX_PIECES = 32


def scores(records: Tensor) -> Tensor:
    return records.view(torch.int16)[:, SCORE_WORD]


def plies(records: Tensor) -> Tensor:
    return records.view(torch.int16)[:, PLY_WORD].int() & 0xFFFF


def results(records: Tensor) -> Tensor:
    return (records[:, FLAGS_BYTE] >> RESULT_SHIFT) & RESULT_MASK


def black_to_move(records: Tensor) -> Tensor:
    return records[:, FLAGS_BYTE] & BLACK_TO_MOVE


def is_mate(records: Tensor) -> Tensor:
    return scores(records).int().abs() >= MATE_BOUND


def is_quiet(records: Tensor) -> Tensor:
    """Whether a static evaluation can be expected to explain the search's score."""
    return ((records[:, FLAGS_BYTE] & (IN_CHECK | NOISY_MOVE)) == 0) & ~is_mate(records)


def occupancy(records: Tensor) -> Tensor:
    """[N, 64] bytes: 1 where a piece stands."""
    bits = torch.arange(8, dtype=torch.uint8, device=records.device)
    return ((records[:, OCCUPIED_BYTES, None] >> bits) & 1).flatten(1)


def boards(records: Tensor, occupied: Tensor) -> Tensor:
    """[N, 64] bytes: the piece on each square, or 0. No record can index out of range."""
    packed = records[:, PIECE_BYTES]
    pieces = torch.stack([packed & 15, packed >> 4], dim=2).flatten(1)
    # A GPU adds down columns ten times as fast as along such short rows.
    counts = occupied.T.contiguous().cumsum(dim=0, dtype=torch.int8).T.contiguous()
    return pieces.gather(1, (counts - 1).clamp_(0, MAX_PIECES - 1).long()) * occupied


def is_damaged(records: Tensor) -> Tensor:
    occupied = occupancy(records)
    types = boards(records, occupied) & TYPE_MASK
    unknown_piece = ((types == 0) | (types > PIECE_TYPES)) & occupied.bool()
    kings = (types == PIECE_TYPES).sum(dim=1)
    too_many = occupied.sum(dim=1) > MAX_PIECES
    return unknown_piece.any(dim=1) | (kings != 2) | too_many | (results(records) > WIN)


def count_records(path: Path) -> int:
    """Checks the file's header, and returns how many whole records follow it."""
    with path.open("rb") as file:
        header = file.read(HEADER.size)
    if len(header) < HEADER.size or not header.startswith(MAGIC):
        raise InputError(f"{path}: not a Rookery self-play file")
    _, version, size = HEADER.unpack(header)
    if version != VERSION:
        raise InputError(f"{path}: self-play file version {version}, expected {VERSION}")
    if size != RECORD_SIZE:
        raise InputError(f"{path}: records of {size} bytes, expected {RECORD_SIZE}")
    count, partial = divmod(path.stat().st_size - HEADER.size, RECORD_SIZE)
    if partial:
        print(f"warning: {path}: ignoring a partial record at the end", file=sys.stderr)
    return count


def read_chunks(path: Path, count: int, device: torch.device) -> Iterator[Tensor]:
    """The file's first `count` records, checked, a bounded number at a time."""
    buffer = torch.empty(min(count, CHUNK_RECORDS), RECORD_SIZE, dtype=torch.uint8)
    with path.open("rb") as file:
        file.seek(HEADER.size)
        for first in range(0, count, CHUNK_RECORDS):
            part = buffer[: count - first]
            if file.readinto(part.numpy().data) != part.numel():
                raise InputError(f"{path}: the file shrank while it was being read")
            chunk = part.to(device, copy=True)
            damaged = is_damaged(chunk).nonzero()
            if len(damaged):
                raise InputError(f"{path}: record {first + int(damaged[0]) + 1} is damaged")
            yield chunk

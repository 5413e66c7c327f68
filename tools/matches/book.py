"""Opening books: one FEN or EPD position a line."""

import random
from itertools import takewhile
from pathlib import Path

import chess

from common.files import InputError

POSITION_FIELDS = 4


def parse_opening(line: str, chess960: bool) -> str:
    fields = line.partition(";")[0].split()
    counters = takewhile(str.isdigit, fields[POSITION_FIELDS : POSITION_FIELDS + 2])
    board = chess.Board(" ".join([*fields[:POSITION_FIELDS], *counters]), chess960=chess960)
    if board.status() == chess.STATUS_INVALID_CASTLING_RIGHTS and not chess960:
        raise ValueError("impossible castling rights (a Chess960 book needs --chess960)")
    if not board.is_valid():
        raise ValueError(f"illegal position ({board.status().name})")
    if board.is_game_over():
        raise ValueError("the game is already over")
    return board.fen(shredder=chess960)


def read_openings(path: Path, chess960: bool, wanted: int, seed: int) -> list[str]:
    """Up to `wanted` FENs in a seeded order. Only those are parsed, as books can be huge."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    numbered = [
        (number, line)
        for number, line in enumerate(map(str.strip, lines), 1)
        if line and not line.startswith(("#", ";"))
    ]
    if not numbered:
        raise InputError(f"{path}: no positions")
    random.Random(seed).shuffle(numbered)
    openings = []
    for number, line in numbered[:wanted]:
        try:
            openings.append(parse_opening(line, chess960))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return openings

"""Opening books: one FEN or EPD position a line."""

import random
import re
from itertools import takewhile
from pathlib import Path

import chess

from common.positions import from_board_on, position_lines
from rookery.files import InputError

POSITION_FIELDS = 4
# Operations, a comment or other cells.
REMARK = re.compile(r"[;,|\"'`\]].*| #.*")


def parse_opening(line: str, chess960: bool) -> str:
    text = REMARK.sub("", from_board_on(line))
    cell = text.partition("\t")[0]
    fen, _, moves = (cell if len(cell.split()) >= POSITION_FIELDS else text).partition(" moves ")
    fields = fen.split()
    counters = takewhile(str.isdigit, fields[POSITION_FIELDS : POSITION_FIELDS + 2])
    board = chess.Board(" ".join([*fields[:POSITION_FIELDS], *counters]), chess960=chess960)
    if board.status() == chess.STATUS_INVALID_CASTLING_RIGHTS and not chess960:
        raise ValueError("impossible castling rights (a Chess960 book needs --chess960)")
    if not board.is_valid():
        raise ValueError(f"illegal position ({board.status().name})")
    for move in moves.split():
        board.push_san(move)
    if board.is_game_over():
        raise ValueError("the game is already over")
    return board.fen(shredder=chess960)


def read_openings(path: Path, chess960: bool, wanted: int, seed: int) -> list[str]:
    """Up to `wanted` FENs in a seeded order. Only those are parsed, as books can be huge."""
    numbered = position_lines(path)
    random.Random(seed).shuffle(numbered)
    openings = []
    for number, line in numbered[:wanted]:
        try:
            openings.append(parse_opening(line, chess960))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return openings

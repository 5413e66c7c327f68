"""Says what a bad move did, from the engine's lines alone."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import chess

from rookery.annotation.engine import engine_move
from rookery.annotation.score import Score

# In centipawns. A lead between the two is neither.
WINNING = 200
LEVEL = 75
VALUES = {chess.QUEEN: 9, chess.ROOK: 5, chess.BISHOP: 3, chess.KNIGHT: 3, chess.PAWN: 1}
NUMBERS = {1: "a", 2: "two", 3: "three"}

Kind = Literal[
    "allows_mate",
    "misses_mate",
    "loses_material",
    "misses_material",
    "win_to_loss",
    "win_to_draw",
    "draw_to_loss",
]
Material = dict[chess.PieceType, int]  # how many more a side has than its opponent


class Consequence(NamedTuple):
    kind: Kind
    text: str


def is_winning(score: Score) -> bool:
    return score.is_mating() or score.centipawns >= WINNING


def is_losing(score: Score) -> bool:
    return is_winning(score.pov(chess.BLACK))


def is_level(score: Score) -> bool:
    return score.mate is None and abs(score.centipawns) <= LEVEL


def material(board: chess.Board, side: chess.Color) -> Material:
    return {
        piece: board.pieces_mask(piece, side).bit_count()
        - board.pieces_mask(piece, not side).bit_count()
        for piece in VALUES
    }


def worth(pieces: Material) -> int:
    return sum(VALUES[piece] * count for piece, count in pieces.items())


def material_won(start: chess.Board, line: Sequence[str]) -> Material:
    """For the side to move. A line may stop amid an exchange, so its last calm position counts."""
    board, side = start.copy(stack=False), start.turn
    before = calm = material(board, side)
    for uci in line:
        move = engine_move(board, uci)
        is_forcing = board.is_capture(move) or move.promotion
        board.push(move)
        if not (is_forcing and board.is_attacked_by(board.turn, move.to_square)):
            calm = material(board, side)
    return {piece: calm[piece] - before[piece] for piece in VALUES}


def piece_list(pieces: Material, sign: int) -> str:
    names = [
        f"{NUMBERS.get(count, count)} {chess.piece_name(piece)}{'s' * (count > 1)}"
        for piece, balance in pieces.items()
        if (count := sign * balance) > 0
    ]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def trade_text(pieces: Material, sign: int) -> str:
    """Such as "a rook for a bishop". A bishop for a knight is not worth telling."""
    bishops, knights = pieces[chess.BISHOP], pieces[chess.KNIGHT]
    if bishops * knights < 0:
        larger = chess.BISHOP if abs(bishops) > abs(knights) else chess.KNIGHT
        pieces = pieces | {chess.BISHOP: 0, chess.KNIGHT: 0} | {larger: bishops + knights}
    return " for ".join(filter(None, (piece_list(pieces, sign), piece_list(pieces, -sign))))


def mates(before: Score, after: Score) -> list[Consequence]:
    found = []
    if before.is_mating():
        found.append(Consequence("misses_mate", f"Misses mate in {before.mate}."))
    if after.is_mated():
        found.append(Consequence("allows_mate", f"Allows mate in {after.mate}."))
    return found


def material_change(
    board: chess.Board, best: Sequence[str], played: Sequence[str]
) -> list[Consequence]:
    possible, actual = material_won(board, best), material_won(board, played)
    if worth(actual) >= worth(possible):
        return []
    if worth(actual) < 0:
        return [Consequence("loses_material", f"Loses {trade_text(actual, -1)}.")]
    missed = {piece: possible[piece] - actual[piece] for piece in VALUES}
    return [Consequence("misses_material", f"Misses the win of {trade_text(missed, 1)}.")]


def result_change(before: Score, after: Score) -> list[Consequence]:
    if is_winning(before) and is_losing(after):
        return [Consequence("win_to_loss", "Turns a win into a loss.")]
    if is_winning(before) and is_level(after):
        return [Consequence("win_to_draw", "Turns a win into a level position.")]
    if is_level(before) and is_losing(after):
        return [Consequence("draw_to_loss", "Turns a level position into a loss.")]
    return []


def consequences(
    board: chess.Board, best: Sequence[str], played: Sequence[str], before: Score, after: Score
) -> list[Consequence]:
    """Both lines start from the board, and the scores are for its side to move."""
    cause = mates(before, after) or material_change(board, best, played)
    return cause + result_change(before, after)

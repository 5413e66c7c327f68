"""Turns evaluations into marks, better lines and accuracy. See docs/guide/review.md."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import chess

from annotation.engine import Answer
from annotation.game import Game, move_number
from annotation.mainline import Mainline
from annotation.score import DRAWN, Score

LINE_PLIES = 8
HALVING_LOSS = 20  # the typical loss that halves accuracy


class Mark(NamedTuple):
    name: str
    symbol: str
    nag: str
    least_loss: float  # in percentage points of winning chances


# The thresholds and the rules for mates are those of Lichess.
BLUNDER = Mark("Blunder", "??", "$4", 15)
MISTAKE = Mark("Mistake", "?", "$2", 10)
INACCURACY = Mark("Inaccuracy", "?!", "$6", 5)
MARKS = (BLUNDER, MISTAKE, INACCURACY)
# To miss a mate with a lead above this many centipawns, or to allow one from as far behind, is
# less than a blunder.
MILDER_MATE_MARKS = ((999, INACCURACY), (700, MISTAKE))


@dataclass
class Slip:
    """A move that earned a mark."""

    mark: Mark
    loss: float
    board: chess.Board  # before the move
    played: chess.Move
    best: chess.Move
    line: list[str]  # in SAN, beginning with the best move
    before: Score
    after: Score


@dataclass
class Review:
    game: Game
    first_ply: int
    answers: list[Answer]  # one for the start, and one after each ply
    slips: dict[int, Slip]  # by the ply's index
    accuracy: dict[chess.Color, float]  # of the sides that moved


def accuracy_of(losses: list[float]) -> float:
    """The root mean square lets one blunder outweigh many easy moves, as it does in a game."""
    typical = math.sqrt(sum(loss * loss for loss in losses) / len(losses))
    return 100 * math.pow(0.5, typical / HALVING_LOSS)


def san_line(board: chess.Board, pv: tuple[str, ...]) -> list[str]:
    board = board.copy(stack=False)
    return [board.san_and_push(board.parse_uci(uci)) for uci in pv[:LINE_PLIES]]


def numbered(line: list[str], first_ply: int) -> list[str]:
    return [
        f"{move_number(ply)} {san}" if ply == first_ply or ply % 2 == 0 else san
        for ply, san in enumerate(line, first_ply)
    ]


def loss_of(before: Score, after: Score) -> float:
    """Here and in mark_for, the scores are from the side of the player who moved."""
    return max(0, before.chances() - after.chances())


def mate_mark(lead: int) -> Mark:
    return next((mark for limit, mark in MILDER_MATE_MARKS if lead > limit), BLUNDER)


def mark_for(before: Score, after: Score) -> Mark | None:
    if before.is_mated() or after.is_mating():
        return None
    if before.is_mating():
        return BLUNDER if after.is_mated() else mate_mark(after.centipawns)
    if after.is_mated():
        return mate_mark(-before.centipawns)
    return next((mark for mark in MARKS if loss_of(before, after) >= mark.least_loss), None)


def outcome_of(board: chess.Board, move: chess.Move, before: Answer, after: Score) -> Score:
    """If the engine's own choice looks worse a ply later, that is not the player's fault."""
    is_best = not before.pv or before.pv[0] == board.uci(move, chess960=True)
    return before.score if is_best else after


def slip_of(board: chess.Board, move: chess.Move, before: Answer, after: Score) -> Slip | None:
    scores = before.score.pov(board.turn), after.pov(board.turn)
    if not (mark := mark_for(*scores)):
        return None
    return Slip(
        mark=mark,
        loss=loss_of(*scores),
        board=board.copy(stack=False),
        played=move,
        best=board.parse_uci(before.pv[0]),
        line=san_line(board, before.pv),
        before=before.score,
        after=after,
    )


def review_game(game: Game, mainline: Mainline, answers: list[Answer]) -> Review:
    # The engine applies the draw rules within a search, but plays on from the position given.
    if len(mainline.moves) - 1 in mainline.drawing_plies and not game.is_decisive():
        answers = [*answers[:-1], Answer(DRAWN)]
    board = mainline.start.copy()
    losses: dict[chess.Color, list[float]] = {}
    slips = {}
    for index, move in enumerate(mainline.moves):
        if move:
            side, before, after = board.turn, answers[index], answers[index + 1].score
            if index in mainline.drawing_plies and after.pov(side).centipawns < 0:
                after = DRAWN  # the move earned a draw, even if nobody claimed it
            after = outcome_of(board, move, before, after)
            losses.setdefault(side, []).append(loss_of(before.score.pov(side), after.pov(side)))
            if slip := slip_of(board, move, before, after):
                slips[index] = slip
        board.push(move)
    accuracy = {side: accuracy_of(side_losses) for side, side_losses in losses.items()}
    return Review(game, mainline.start.ply(), answers, slips, accuracy)

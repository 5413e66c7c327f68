"""Turns evaluations into marks, better lines and accuracy. docs/annotate.md has the formulas."""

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
WON_CHANCES = 90  # a slower way to win, or a quicker way to lose, costs nothing


class Mark(NamedTuple):
    name: str
    symbol: str
    nag: str
    least_loss: float  # in percentage points of winning chances


BLUNDER = Mark("Blunder", "??", "$4", 25)
MISTAKE = Mark("Mistake", "?", "$2", 15)
INACCURACY = Mark("Inaccuracy", "?!", "$6", 10)
MARKS = (BLUNDER, MISTAKE, INACCURACY)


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


def chances_at_stake(score: Score) -> float:
    return max(100 - WON_CHANCES, min(score.chances(), WON_CHANCES))


def loss_of(board: chess.Board, move: chess.Move, before: Answer, after: Answer) -> float:
    # If the engine's own choice looks worse a ply later, that is not the player's fault.
    if not before.pv or before.pv[0] == board.uci(move, chess960=True):
        return 0
    drop = chances_at_stake(before.score) - chances_at_stake(after.score)
    return max(0, drop if board.turn == chess.WHITE else -drop)


def review_game(game: Game, mainline: Mainline, answers: list[Answer]) -> Review:
    if mainline.ends_by_repetition:
        answers = [*answers[:-1], Answer(DRAWN)]
    board = mainline.start.copy()
    losses: dict[chess.Color, list[float]] = {}
    slips = {}
    for index, move in enumerate(mainline.moves):
        if move:
            before, after = answers[index : index + 2]
            loss = loss_of(board, move, before, after)
            losses.setdefault(board.turn, []).append(loss)
            if mark := next((mark for mark in MARKS if loss >= mark.least_loss), None):
                slips[index] = Slip(
                    mark=mark,
                    loss=loss,
                    board=board.copy(stack=False),
                    played=move,
                    best=board.parse_uci(before.pv[0]),
                    line=san_line(board, before.pv),
                    before=before.score,
                    after=after.score,
                )
        board.push(move)
    accuracy = {side: accuracy_of(side_losses) for side, side_losses in losses.items()}
    return Review(game, mainline.start.ply(), answers, slips, accuracy)

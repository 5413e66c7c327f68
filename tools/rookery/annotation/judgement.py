"""Turns evaluations into marks, better lines and accuracy. See docs/guide/review.md."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import chess

from rookery.annotation.engine import Answer, engine_move
from rookery.annotation.game import Game, move_number
from rookery.annotation.lines import Line
from rookery.annotation.score import DRAWN, Score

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
# A move is the only one if every other is a blunder.
ONLY_MOVE_GAP = BLUNDER.least_loss


@dataclass
class Slip:
    """A move that earned a mark."""

    mark: Mark
    loss: float
    board: chess.Board  # before the move
    played: chess.Move
    pv: tuple[str, ...]  # beginning with the best move
    line: list[str]  # the same in SAN
    refutation: tuple[str, ...]  # what would follow the move played
    before: Score
    after: Score


@dataclass
class LineReview:
    line: Line
    answers: list[Answer]  # one for the start, and one after each ply
    losses: dict[int, float]  # by the ply's index, but for null moves
    slips: dict[int, Slip]
    only_moves: set[int]


@dataclass
class Review:
    game: Game
    main: LineReview
    side_lines: list[LineReview]
    accuracy: dict[chess.Color, float]  # of the sides that moved


def accuracy_from(mean_square: float) -> float:
    """The root mean square lets one blunder outweigh many easy moves, as it does in a game."""
    return 100 * math.pow(0.5, math.sqrt(mean_square) / HALVING_LOSS)


def san_line(board: chess.Board, pv: tuple[str, ...]) -> list[str]:
    board = board.copy(stack=False)
    return [board.san_and_push(engine_move(board, uci)) for uci in pv]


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


def is_engines_choice(line: Line, answers: list[Answer], index: int) -> bool:
    return answers[index].pv[:1] == (line.ucis[index],)


def scores_of(line: Line, answers: list[Answer], index: int) -> tuple[Score, Score]:
    """Before and after a move, for the side that made it."""
    side = line.side(index)
    before, after = answers[index].score.pov(side), answers[index + 1].score.pov(side)
    # The engine applies the draw rules within a search, but plays on from the position given.
    is_drawn = line.ends_drawn and index == len(line.moves) - 1
    # The move may have earned a draw, even if nobody claimed it.
    if is_drawn or (index in line.drawing_plies and after.centipawns < 0):
        after = DRAWN
    return before, after


def judged_scores(line: Line, answers: list[Answer], index: int) -> tuple[Score, Score]:
    """If the engine's own choice looks worse a ply later, that is not the player's fault."""
    before, after = scores_of(line, answers, index)
    is_best = not answers[index].pv or is_engines_choice(line, answers, index)
    return before, before if is_best else after


def mark_of(line: Line, answers: list[Answer], index: int) -> Mark | None:
    return mark_for(*judged_scores(line, answers, index)) if line.moves[index] else None


def second_best_loss(answer: Answer, side: chess.Color) -> float:
    return loss_of(answer.score.pov(side), answer.others[0].score.pov(side)) if answer.others else 0


def is_obvious(line: Line, index: int) -> bool:
    """Taking the piece that has just moved earns no praise, and every recapture is of that kind."""
    return index > 0 and line.moves[index].to_square == line.moves[index - 1].to_square


def is_only_move(line: Line, answers: list[Answer], index: int) -> bool:
    answer = answers[index]
    return (
        answer.is_deep
        and is_engines_choice(line, answers, index)
        and not is_obvious(line, index)
        and answers[index + 1].score.mate != 0
        and second_best_loss(answer, line.side(index)) >= ONLY_MOVE_GAP
    )


def review_line(line: Line, answers: list[Answer]) -> LineReview:
    if line.ends_drawn:
        answers = [*answers[:-1], Answer(DRAWN)]
    review = LineReview(line, answers, {}, {}, set())
    for index, (board, move) in enumerate(zip(line.boards(), line.moves, strict=True)):
        if not move:
            continue
        before, after = judged_scores(line, answers, index)
        review.losses[index] = loss_of(before, after)
        if mark := mark_for(before, after):
            review.slips[index] = Slip(
                mark=mark,
                loss=review.losses[index],
                board=board.copy(stack=False),
                played=move,
                pv=answers[index].pv,
                line=san_line(board, answers[index].pv),
                refutation=answers[index + 1].pv,
                before=answers[index].score,
                after=after.pov(board.turn),
            )
        elif is_only_move(line, answers, index):
            review.only_moves.add(index)
    return review


def review_game(game: Game, lines: list[Line], answers: list[list[Answer]]) -> Review:
    main, *side_lines = map(review_line, lines, answers)
    squares: dict[chess.Color, list[float]] = {}
    for index, loss in main.losses.items():
        squares.setdefault(main.line.side(index), []).append(loss * loss)
    accuracy = {side: accuracy_from(fmean(values)) for side, values in squares.items()}
    return Review(game, main, side_lines, accuracy)

"""Every move's figures as plain data, for --json, for programs and for the report."""

import re
from collections.abc import Sequence
from typing import Literal, TypedDict

import chess

from rookery.annotation.consequences import Kind, consequences
from rookery.annotation.engine import Choice, engine_move
from rookery.annotation.judgement import LineReview, Review, Slip
from rookery.annotation.names import SIDE_TAGS
from rookery.annotation.notes import COMMENTS, foreign_notes
from rookery.annotation.pipeline import Task
from rookery.annotation.records import TAGS, Record
from rookery.annotation.score import Score
from rookery.annotation.tokens import Kind as TokenKind
from rookery.annotation.tokens import Token
from rookery.text import readable

OPENING_MOVES = 12
ENDGAME_PIECES = 6  # or fewer, of both sides, not counting kings and pawns
CLOCK = re.compile(r"\[%clk\s+(?:(\d{1,4}):)?(\d{1,4}):(\d\d?(?:\.\d{1,6})?)\s*\]")
COMMAND = re.compile(r"\[%[^\[\]]*\]")  # such as a clock

Phase = Literal["opening", "middlegame", "endgame"]


class ScoreFigures(TypedDict):
    cp: int | None
    mate: int | None
    chances: float
    text: str


class LineFigures(TypedDict):
    score: ScoreFigures
    san: list[str]
    uci: list[str]


class ConsequenceFigures(TypedDict):
    kind: Kind
    text: str


class MistakeFigures(TypedDict):
    mark: str
    name: str
    consequences: list[ConsequenceFigures]
    refutation: LineFigures


class MoveFigures(TypedDict):
    ply: int
    side: str
    san: str
    uci: str
    fen: str
    phase: Phase
    clock: float | None
    comment: str
    score: ScoreFigures
    depth: int
    loss: float | None
    lines: list[LineFigures]
    only_move: bool
    mistake: MistakeFigures | None


class VariationFigures(TypedDict):
    parent: int | None
    moves: list[MoveFigures]


class GameFigures(TypedDict):
    file: str
    line: int
    tags: dict[str, str]
    error: str | None
    accuracy: dict[str, float]
    moves: list[MoveFigures]
    variations: list[VariationFigures]


def score_figures(score: Score) -> ScoreFigures:
    return {
        "cp": score.centipawns if score.mate is None else None,
        "mate": score.mate and score.mate * score.centipawns,
        "chances": round(score.chances(), 1),
        "text": str(score),
    }


def line_figures(start: chess.Board, choice: Choice) -> LineFigures:
    board = start.copy(stack=False)
    figures: LineFigures = {"score": score_figures(choice.score), "san": [], "uci": []}
    for uci in choice.pv:
        move = engine_move(board, uci)
        figures["uci"].append(board.uci(move))
        figures["san"].append(board.san_and_push(move))
    return figures


def mistake_figures(slip: Slip) -> MistakeFigures:
    board, side = slip.board, slip.board.turn
    played = (board.uci(slip.played), *slip.refutation)
    found = consequences(board, slip.pv, played, slip.before.pov(side), slip.after.pov(side))
    return {
        "mark": slip.mark.symbol,
        "name": slip.mark.name,
        "consequences": [{"kind": kind, "text": text} for kind, text in found],
        "refutation": line_figures(board, Choice(slip.after, played)),
    }


def phase_of(board: chess.Board) -> Phase:
    if (board.occupied & ~board.pawns & ~board.kings).bit_count() <= ENDGAME_PIECES:
        return "endgame"
    return "opening" if board.fullmove_number <= OPENING_MOVES else "middlegame"


def comment_text(notes: Sequence[Token]) -> str:
    return " ".join(
        readable(note.text[1 : -1 if note.kind is TokenKind.COMMENT else None])
        for note in notes
        if note.kind in COMMENTS
    )


def seconds_left(comments: str) -> float | None:
    clock = CLOCK.search(comments)
    return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3]) if clock else None


def move_figures(review: LineReview, index: int, board: chess.Board, said: str) -> MoveFigures:
    move, before, after = review.line.moves[index], *review.answers[index : index + 2]
    slip, loss = review.slips.get(index), review.losses.get(index)
    # Whole lines in SAN for every move would take longer than a GPU takes to find them.
    plies = None if slip or index in review.only_moves else 1
    choices = [Choice(score, pv[:plies]) for score, pv in before.choices()]
    return {
        "ply": board.ply() + 1,
        "side": chess.COLOR_NAMES[board.turn],
        "san": board.san(move),
        "uci": board.uci(move),
        "fen": board.fen(),
        "phase": phase_of(board),
        "clock": seconds_left(said),
        "comment": " ".join(COMMAND.sub("", said).split()),
        "score": score_figures(after.score),
        "depth": after.depth,
        "loss": None if loss is None else round(loss, 2),
        "lines": [line_figures(board, choice) for choice in choices],
        "only_move": index in review.only_moves,
        "mistake": mistake_figures(slip) if slip else None,
    }


def moves_figures(review: LineReview, notes: Sequence[Sequence[Token]] = ()) -> list[MoveFigures]:
    return [
        move_figures(review, index, board, comment_text(notes[index]) if notes else "")
        for index, board in enumerate(review.line.boards())
    ]


def variation_figures(review: LineReview) -> VariationFigures:
    parent = review.line.parent[0] if review.line.parent else 0
    return {"parent": parent - 1 if parent else None, "moves": moves_figures(review)}


def tags_of(record: Record) -> dict[str, str]:
    """With their names as the file spells them."""
    tokens = (token for token in record.tokens if token.kind in TAGS)
    names = (token.text[1:].partition('"')[0].strip() for token in tokens)
    return {readable(name): readable(record.tag(name)) for name in names}


def accuracy_figures(review: Review) -> dict[str, float]:
    sides = (side for side in SIDE_TAGS if side in review.accuracy)
    return {chess.COLOR_NAMES[side]: round(review.accuracy[side], 1) for side in sides}


def game_figures(task: Task) -> GameFigures:
    record, review = task.record, task.review
    return {
        "file": readable(record.source),
        "line": task.fault.line if task.fault else record.first_line(),
        "tags": tags_of(record),
        "error": str(task.fault) if task.fault else None,
        "accuracy": accuracy_figures(review) if review else {},
        "moves": moves_figures(review.main, foreign_notes(review.game)) if review else [],
        "variations": list(map(variation_figures, review.side_lines)) if review else [],
    }

"""One run of `rookery analyse --file -`: positions go in while answers come out."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import chess

from rookery.annotation.score import DRAWN, Score
from rookery.process import EngineError, EngineProcess

LINE_PLIES = 8


class Choice(NamedTuple):
    score: Score
    pv: tuple[str, ...]


class Answer(NamedTuple):
    score: Score
    depth: int = 0
    pv: tuple[str, ...] = ()
    error: str | None = None
    others: tuple[Choice, ...] = ()  # the next best moves
    is_deep: bool = False
    tries: tuple[Choice, ...] = ()  # every legal move with its reply, from the quick pass

    def choices(self) -> list[Choice]:
        return [Choice(self.score, self.pv), *self.others] if self.pv else []


def engine_move(board: chess.Board, uci: str) -> chess.Move:
    """The engine's moves are legal, so only castling needs the slower parser, for its notation."""
    move = chess.Move.from_uci(uci)
    return board.parse_uci(uci) if move.from_square == board.king(board.turn) else move


def parse_choice(row: dict[str, Any], sign: int) -> Choice:
    mate = row["score"].get("mate")
    if mate is None:
        score = Score(sign * row["score"]["cp"])
    else:
        score = Score(sign if mate > 0 else -sign, abs(mate))
    return Choice(score, tuple(row["pv"][:LINE_PLIES]))


def parse_answer(row: dict[str, Any]) -> Answer:
    if "error" in row:
        return Answer(DRAWN, error=row["error"])
    sign = 1 if row["fen"].split()[1] == "w" else -1
    score, pv = parse_choice(row, sign)
    others = tuple(parse_choice(line, sign) for line in row.get("lines", [])[1:])
    return Answer(score, row["depth"], pv, others=others)


class Engine(EngineProcess):
    """One thread may ask while another reads the answers."""

    def __init__(self, program: str, flags: list[str], tell: Callable[[str], None]) -> None:
        super().__init__(program, ["--chess960", *flags], tell)

    def ask(self, requests: list[str]) -> None:
        with suppress(BrokenPipeError):  # the reader finds out why
            self.requests.write("".join(f"{request}\n" for request in requests).encode())
            self.requests.flush()

    def ask_no_more(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()

    def next_answer(self) -> Answer:
        line = self.answers.readline()
        if not line.endswith(b"\n"):
            raise self.failure()
        try:
            return parse_answer(json.loads(line))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise EngineError(f"the engine's answer is not understood: {line[:60]!r}") from None

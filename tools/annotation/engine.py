"""One run of `rookery analyse --file -`: positions go in while answers come out."""

import fcntl
import json
import os
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import chess

from annotation.score import DRAWN, Score

PROGRAM = "rookery"
EXIT_USAGE = 2
EXIT_UNUSABLE = 3
# Holds the answers of a whole GPU launch, so that the engine need not wait for Python.
PIPE_SIZE = 2**20
EXIT_SECONDS = 5
LINE_PLIES = 8


class EngineError(Exception):
    def __init__(self, message: str, status: int = EXIT_UNUSABLE) -> None:
        super().__init__(message)
        self.status = status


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


def find_engine(named: str | None, folder: Path) -> str:
    if named:
        if found := shutil.which(named):
            return found
        raise EngineError(f"--engine {named}: no such program")
    if found := shutil.which(folder / PROGRAM) or shutil.which(PROGRAM):
        return os.fspath(found)
    raise EngineError(f"{PROGRAM} is not in {folder} or on PATH; build it, or give --engine")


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


class Engine:
    """One thread may ask while another reads the answers."""

    def __init__(self, program: str, flags: list[str], tell: Callable[[str], None]) -> None:
        command = [program, "analyse", "--file", "-", "--format", "jsonl", "--chess960", *flags]
        pipe = subprocess.PIPE
        try:
            self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise EngineError(f"cannot run {program}: {error.strerror}") from None
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.requests, self.answers = self.process.stdin, self.process.stdout
        for stream in (self.requests, self.answers):
            with suppress(OSError):  # a smaller pipe is only slower
                fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
        self.forwarder = threading.Thread(
            target=forward, args=(self.process.stderr, tell), daemon=True
        )
        self.forwarder.start()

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

    def failure(self) -> EngineError:
        status = self.stop(EXIT_SECONDS)
        how = f"by signal {-status}" if status < 0 else f"with status {status}"
        message = f"the engine stopped {how} before it had answered every position"
        return EngineError(message, EXIT_USAGE if status == EXIT_USAGE else EXIT_UNUSABLE)

    def stop(self, patience: float = 0) -> int:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        self.forwarder.join(EXIT_SECONDS)
        return self.process.wait()


def forward(lines: Iterable[bytes], tell: Callable[[str], None]) -> None:
    for line in lines:
        tell(line.decode(errors="replace").rstrip())

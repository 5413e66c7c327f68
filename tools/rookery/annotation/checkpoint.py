"""Keeps each game as it is finished, so that a run that stops can go on from there.

The file is PGN. After each game a % line holds the engine's answers, from which a later run
makes the same PGN and report without searching. The answers are known by the positions and the
limits, so the inputs may be changed in between.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from rookery.annotation.destination import OutputError, naming, write_all
from rookery.annotation.engine import Answer, Choice
from rookery.annotation.score import Score
from rookery.text import BOM, to_bytes

SUFFIX = ".checkpoint"
HEADER = b"%rookery-annotate checkpoint, version 1\n"
ANSWERS = b"%rookery-answers "
OWNER_ONLY = 0o600  # the games may be private


def checkpoint_path(output: Path | None, *others: Path | None) -> Path | None:
    """Beside the first output that is a file, which standard output is when it is redirected."""
    redirected = Path("/dev/stdout").resolve()
    for path in filter(None, (output or (redirected if redirected.is_file() else None), *others)):
        file = path.resolve() if path.is_symlink() else path
        if (file.is_file() or not path.exists()) and os.access(file.parent, os.W_OK):
            return file.with_name(file.name + SUFFIX)
    return None


def choice_rows(choices: tuple[Choice, ...]) -> list[Any]:
    return [(*score, " ".join(pv)) for score, pv in choices]


def row_choices(rows: list[Any]) -> tuple[Choice, ...]:
    return tuple(Choice(Score(cp, mate), tuple(pv.split())) for cp, mate, pv in rows)


def encoded(answers: list[Answer]) -> bytes:
    rows = [
        (*score, depth, " ".join(pv), choice_rows(others), is_deep, choice_rows(tries))
        for score, depth, pv, _, others, is_deep, tries in answers
    ]
    return json.dumps(rows, separators=(",", ":")).encode()


def decoded(text: bytes) -> list[Answer]:
    return [
        Answer(
            Score(cp, mate),
            depth,
            tuple(pv.split()),
            others=row_choices(others),
            is_deep=is_deep,
            tries=row_choices(tries),
        )
        for cp, mate, depth, pv, others, is_deep, tries in json.loads(text)
    ]


class Checkpoint:
    """Without a path it keeps nothing. One thread may recall while another adds."""

    def __init__(self, path: Path | None, settings: str) -> None:
        self.path = path
        self.settings = settings
        self.has_games = False
        self.descriptor: int | None = None
        self.places: dict[bytes, tuple[int, int]] = {}  # the size and offset of earlier answers

    def key(self, requests: list[str]) -> bytes:
        return hashlib.sha256(to_bytes("\n".join([self.settings, *requests]))).hexdigest().encode()

    def open(self, path: Path) -> int:
        """It stays open until the program ends, since the other thread may still recall."""
        if self.descriptor is None:
            with naming(path):
                self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, OWNER_ONLY)
        return self.descriptor

    def load(self) -> None:
        if self.path and self.path.exists():
            with naming(self.path), open(self.open(self.path), "rb", closefd=False) as file:
                self.read(file)

    def read(self, file: BinaryIO) -> None:
        header = file.read(len(HEADER))
        if not HEADER.startswith(header):
            raise OutputError(f"{self.path} is no checkpoint that this version knows; move it")
        end = offset = len(header) if header == HEADER else 0
        for line in file:
            offset += len(line)
            if line.startswith(ANSWERS) and line.endswith(b"\n"):
                key, _, answers = line.removeprefix(ANSWERS).partition(b" ")
                self.places[key] = len(answers), offset - len(answers)
                end, self.has_games = offset, True
        os.ftruncate(file.fileno(), end)  # a kill or a full disk may have cut a game short

    def recall(self, requests: list[str]) -> list[Answer] | None:
        place = self.places and self.places.get(self.key(requests))
        if not place or self.descriptor is None:
            return None
        try:
            answers = decoded(os.pread(self.descriptor, *place))
        except (ValueError, TypeError, AttributeError):
            return None  # it is damaged, so the game is searched again
        return answers if len(answers) == len(requests) else None

    def add(self, requests: list[str], answers: list[Answer], pgn: str) -> None:
        if not self.path:
            return
        descriptor = self.open(self.path)
        header = b"" if os.fstat(descriptor).st_size else HEADER
        game = to_bytes(pgn.removeprefix(BOM).rstrip())
        entry = b"%s\n%s\n\n%s%s %s\n" % (
            header,
            game,
            ANSWERS,
            self.key(requests),
            encoded(answers),
        )
        with naming(self.path.with_suffix("")):  # it is the output's disk that is full
            write_all(descriptor, entry)
        self.has_games = True

    def remove(self) -> None:
        if self.path:
            with suppress(OSError):  # the outputs are complete all the same
                self.path.unlink()

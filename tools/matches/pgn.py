"""A finished game as PGN, and the file that it is added to."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import chess
import chess.pgn

from matches.adjudication import Ending
from matches.engine import MATE_SCORE, Reply
from matches.game import Game
from rookery.files import InputError

RESULTS = {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}
SAMPLE_BYTES = 1 << 16
TAG_OR_FIRST_MOVE = re.compile(rb'^\W{0,8}\[\w+ +"|^\W{0,8}1\. ?[a-hN][a-h]?[34]\b', re.MULTILINE)


def move_comment(reply: Reply) -> str:
    if reply.score is None:
        return f"{reply.seconds:.3f}s"
    if abs(reply.score) > MATE_SCORE // 2:
        score = f"{'+' if reply.score > 0 else '-'}M{MATE_SCORE - abs(reply.score)}"
    else:
        score = f"{reply.score / 100:+.2f}"
    return f"{score}/{reply.depth} {reply.seconds:.3f}s"


def game_as_pgn(game: Game, ending: Ending, round_name: str) -> str:
    record = chess.pgn.Game.from_board(game.board)
    tags = {
        "Event": "Engine match",
        "Date": time.strftime("%Y.%m.%d"),
        "Round": round_name,
        "Result": RESULTS[ending.winner],
        "Termination": ending.termination.value,
        "TerminationDetails": ending.reason,
    }
    for name, color in (("White", chess.WHITE), ("Black", chess.BLACK)):
        player = game.sides[color].engine.player
        tags[name] = player.name
        tags[f"{name}TimeControl"] = str(player.time_control or "-")
    record.headers.update(tags)
    for node, reply in zip(record.mainline(), game.replies, strict=True):
        node.comments = [move_comment(reply)]
    return record.accept(chess.pgn.StringExporter()) + "\n\n"


def gap_before_next_game(path: Path) -> str:
    """The line ends that the file lacks. Refuses one that holds anything but games."""
    with path.open("rb") as file:
        start = file.read(SAMPLE_BYTES)
        if not start.strip():
            return ""
        if b"\0" in start or not TAG_OR_FIRST_MOVE.search(start):
            raise InputError(f"{path} is not PGN, or is in UTF-16; give --pgn another file")
        file.seek(-len(b"\r\n\r\n"), os.SEEK_END)
        end = file.read().replace(b"\r", b"")
    return "" if end.endswith(b"\n\n") else "\n" if end.endswith(b"\n") else "\n\n"


@contextmanager
def open_for_games(path: Path | None) -> Iterator[TextIO]:
    gap = gap_before_next_game(path) if path and path.is_file() else ""
    with Path(path or os.devnull).open("a", encoding="utf-8") as file:
        file.write(gap)
        yield file

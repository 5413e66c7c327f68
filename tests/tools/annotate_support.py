"""Annotates in this process with chosen answers, and checks output with another parser."""

import io
import random
import re
from collections import Counter
from queue import SimpleQueue

import chess
import chess.pgn
import pytest

from annotation.checkpoint import Checkpoint
from annotation.engine import Answer
from annotation.pgn_output import PgnOutput, annotated_text
from annotation.pipeline import analyse
from annotation.records import read_records
from annotation.report import Report
from annotation.score import Score

SCHOLARS_MATE = b"""[Event "Club night"]
[White "One"]
[Black "Two"]
[Result "1-0"]

1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0
"""


def key_after(moves):
    board = chess.Board()
    for san in moves.split():
        board.push_san(san)
    return " ".join(board.fen().split()[:2])


class StandInEngine:
    """Takes its scores from a function of the board, and prefers the first legal move."""

    def __init__(self, score_of):
        self.score_of = score_of
        self.requests = []
        self.queue = SimpleQueue()

    def ask(self, requests):
        self.requests += requests
        for request in requests:
            self.queue.put(request)

    def ask_no_more(self):
        pass

    def next_answer(self):
        fen, _, moves = self.queue.get(timeout=10).partition(" moves ")
        board = chess.Board(fen, chess960=True)
        for move in moves.split():
            board.push_uci(move)
        if board.is_checkmate():
            return Answer(Score(-1, 0) if board.turn else Score(1, 0))
        best = next(iter(board.legal_moves), None)
        return Answer(self.score_of(board), 9, (best.uci(),) if best else ())


def level(_board):
    return Score(0)


def erratic(board):
    """Marks about half of all moves."""
    return Score(random.Random(board.occupied).randint(-500, 500))


def by_ply(*scores):
    """Each is a Score or centipawns, and the last holds to the end of the game."""
    scores = [score if isinstance(score, Score) else Score(score) for score in scores]
    return lambda board: scores[min(board.ply(), len(scores) - 1)]


class Run:
    def __init__(self, path, score_of):
        self.engine = StandInEngine(score_of)
        pgn, page = io.BytesIO(), io.BytesIO()
        output, report = PgnOutput(pgn.write), Report(page.write, "nodes 1")
        self.tasks = list(analyse(read_records(str(path)), self.engine, Checkpoint(None, "")))
        for task in self.tasks:
            output.add(task.record, task.review and annotated_text(task.review, "nodes 1"))
            if task.record.is_game():
                report.add(task)
        report.finish("done")
        self.pgn, self.html = pgn.getvalue(), page.getvalue().decode()
        self.faults = [(task.fault.line, str(task.fault)) for task in self.tasks if task.fault]
        self.movetext = " ".join(self.pgn.decode("latin-1").rpartition('"]')[2].split())


@pytest.fixture(name="run")
def run_fixture(tmp_path):
    def annotate(pgn, score_of=level):
        path = tmp_path / "games.pgn"
        path.write_bytes(pgn if isinstance(pgn, bytes) else pgn.encode())
        return Run(path, score_of)

    return annotate


def read_games(data):
    file = io.StringIO(data.removeprefix(b"\xef\xbb\xbf").decode("latin-1"), newline=None)
    return list(iter(lambda: chess.pgn.read_game(file), None))


def paths_of(node, path=""):
    """Every line of play, with its glyphs."""
    for child in node.variations:
        here = f"{path} {child.move}"
        yield from ((here, nag) for nag in (None, *child.nags))
        yield from paths_of(child, here)


def assert_nothing_lost(before, after):
    remaining = iter(b"".join(after.split()))
    assert all(byte in remaining for byte in b"".join(before.split())), "a byte is missing"
    for pattern in (rb"\{[^}]*\}", rb'\[\w+ "[^\r\n]*"\]'):
        assert not Counter(re.findall(pattern, before)) - Counter(re.findall(pattern, after))


def assert_same_games(before, after):
    for old, new in zip(read_games(before), read_games(after), strict=True):
        assert not new.errors
        assert list(new.mainline_moves()) == list(old.mainline_moves())
        assert set(paths_of(old)) <= set(paths_of(new))
        assert all(node.eval() or node.board().is_checkmate() for node in new.mainline())

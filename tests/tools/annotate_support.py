"""Annotates in this process with chosen answers, and checks output with another parser."""

import io
import random
import re
from collections import Counter
from queue import SimpleQueue

import chess
import chess.pgn
import pytest

from rookery.annotation.checkpoint import Checkpoint
from rookery.annotation.engine import Answer, Choice
from rookery.annotation.figures import game_figures
from rookery.annotation.pgn_output import PgnOutput, annotated_text
from rookery.annotation.pipeline import Analysis, chosen_records
from rookery.annotation.puzzles import PuzzleOutput
from rookery.annotation.report import Report
from rookery.annotation.score import Score
from rookery.annotation.searcher import Searchers
from rookery.annotation.settings import Pass
from rookery.annotation.sources import may_hold_unicode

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
    """Takes answers from a function of the board. Given a mere score, it prefers the first move."""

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

    def stop(self, _patience):
        pass

    def next_answer(self):
        fen, _, moves = self.queue.get(timeout=10).partition(" moves ")
        board = chess.Board(fen, chess960=True)
        for move in moves.split():
            board.push_uci(move)
        if board.is_checkmate():
            return Answer(Score(-1, 0) if board.turn else Score(1, 0))
        if isinstance(score := self.score_of(board), Answer):
            return score
        best = next(iter(board.legal_moves), None)
        return Answer(score, 9, (best.uci(),) if best else ())


def level(_board):
    return Score(0)


def erratic(board):
    """Marks about half of all moves."""
    return Score(random.Random(board.occupied).randint(-500, 500))


def by_ply(*scores):
    """Each is a Score or centipawns, and the last holds to the end of the game."""
    scores = [score if isinstance(score, Score) else Score(score) for score in scores]
    return lambda board: scores[min(board.ply(), len(scores) - 1)]


def scripted_lines(script):
    """Gives the lines, each a score and moves in SAN, for the positions after the given moves."""
    by_key = {key_after(moves): lines for moves, lines in script.items()}

    def answer(board):
        choices = []
        for score, moves in by_key.get(" ".join(board.fen().split()[:2]), []):
            ahead = board.copy()
            pv = tuple(ahead.push_san(san).uci() for san in moves.split())
            choices.append(Choice(score if isinstance(score, Score) else Score(score), pv))
        if not choices:
            return Score(0)
        return Answer(choices[0].score, 9, choices[0].pv, others=tuple(choices[1:]))

    return answer


class Run:
    def __init__(self, path, score_of, deep=None, player=None, **options):
        self.engines = {which: StandInEngine(score_of) for which in Pass}
        self.engines[Pass.DEEP].score_of = deep or score_of
        self.engine = self.engines[Pass.FIRST]
        pgn, page, puzzles = io.BytesIO(), io.BytesIO(), io.BytesIO()
        output = PgnOutput(pgn.write, lambda: may_hold_unicode(str(path)))
        report, puzzle_output = (
            Report(page.write, "nodes 1", player),
            PuzzleOutput(puzzles.write, player),
        )
        analysis = Analysis(Searchers(self.engines.get), Checkpoint(None, ""), **options)
        self.tasks = list(analysis.tasks(chosen_records([str(path)], player)))
        self.games = []
        for task in self.tasks:
            output.add(task.record, task.review and annotated_text(task.review, "nodes 1"))
            if task.record.is_game():
                self.games.append(game_figures(task))
                report.add(task, self.games[-1])
            if task.review:
                puzzle_output.add(task.review)
        report.finish("done")
        self.pgn, self.html = pgn.getvalue(), page.getvalue().decode()
        self.puzzles = puzzles.getvalue()
        self.faults = [(task.fault.line, str(task.fault)) for task in self.tasks if task.fault]
        self.movetext = " ".join(self.pgn.decode("latin-1").rpartition('"]')[2].split())


@pytest.fixture(name="run")
def run_fixture(tmp_path):
    def annotate(pgn, score_of=level, **options):
        path = tmp_path / "games.pgn"
        path.write_bytes(pgn if isinstance(pgn, bytes) else pgn.encode())
        return Run(path, score_of, **options)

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

#!/usr/bin/env python3
"""Measures how far the marks in a `rookery-annotate --json` file agree with another engine's.

The judge searches every position of the main lines, and its scores are marked by the same rules.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import chess
import chess.engine

from rookery.annotation.engine import Choice
from rookery.annotation.figures import GameFigures
from rookery.annotation.judgement import BLUNDER, MISTAKE, mark_for
from rookery.annotation.score import DRAWN, Score
from rookery.arguments import count

SERIOUS = (BLUNDER.symbol, MISTAKE.symbol)

Judge = Callable[[chess.Board], Choice]
Pairs = Counter[tuple[str, str]]  # of our mark and the judge's, either of which may be ""


def search(engine: chess.engine.SimpleEngine, board: chess.Board, nodes: int) -> Choice:
    if board.is_checkmate():
        return Choice(Score(-1, 0).pov(board.turn), ())
    if board.is_game_over() or board.is_repetition() or board.is_fifty_moves():
        return Choice(DRAWN, ())
    # A judge may refuse null moves in a history, and each search starts from an empty table.
    position = board.copy(stack=all(board.move_stack))
    info = engine.analyse(position, chess.engine.Limit(nodes=nodes), game=object())
    white = info["score"].white()
    mate = white.mate()
    score = Score(white.score() or 0) if mate is None else Score(1 if mate > 0 else -1, abs(mate))
    return Choice(score, tuple(move.uci() for move in info.get("pv", [])))


def pairs_of_marks(game: GameFigures, judge: Judge) -> Iterator[tuple[str, str]]:
    board = chess.Board(game["moves"][0]["fen"], chess960=True)
    before = judge(board)
    for figures in game["moves"]:
        side, move = board.turn, board.push_san(figures["san"])
        after = judge(board)
        is_best = before.pv[:1] == (move.uci(),)
        mark = None if is_best else mark_for(before.score.pov(side), after.score.pov(side))
        if move:
            ours = figures["mistake"]["mark"] if figures["mistake"] else ""
            yield ours, mark.symbol if mark else ""
        before = after


def share_text(pairs: Pairs, accuser: int) -> str:
    """Of the blunders that one side of the pairs names, those that the other takes seriously."""
    blunders = [pair for pair in pairs.elements() if pair[accuser] == BLUNDER.symbol]
    agreed = sum(pair[1 - accuser] in SERIOUS for pair in blunders)
    return f"{agreed} of {len(blunders)}" + (f" ({agreed / len(blunders):.1%})" if blunders else "")


def summary(pairs: Pairs) -> str:
    return (
        f"Moves: {pairs.total()}\n"
        f"Our ?? that the judge marks ? or ??: {share_text(pairs, 0)}\n"
        f"The judge's ?? that we mark ? or ??: {share_text(pairs, 1)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review", type=Path, help="written by rookery-annotate --json")
    parser.add_argument("--judge", required=True, metavar="PROGRAM", help="any UCI engine")
    parser.add_argument("--nodes", type=count, default=10**6, help="a position (default 1M)")
    options = parser.parse_args()
    pairs = Pairs()
    try:
        games = [game for game in json.loads(options.review.read_bytes())["games"] if game["moves"]]
    except (OSError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"{options.review} is no readable output of --json: {error}")
    try:
        with chess.engine.SimpleEngine.popen_uci(options.judge) as engine:
            for game in games:
                pairs.update(pairs_of_marks(game, lambda at: search(engine, at, options.nodes)))
    except (OSError, chess.engine.EngineError) as error:
        sys.exit(f"the judge {options.judge} failed: {error}")
    print(summary(pairs))


if __name__ == "__main__":
    main()

"""A finished game as PGN."""

import time

import chess
import chess.pgn

from matches.adjudication import Ending
from matches.engine import MATE_SCORE, Reply
from matches.game import Game

RESULTS = {chess.WHITE: "1-0", chess.BLACK: "0-1", None: "1/2-1/2"}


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

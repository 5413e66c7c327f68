"""Plays through a game, and words each of its positions as a question to the engine."""

from dataclasses import dataclass

import chess

from annotation.game import Game, parse_move, start_position

# Writing a FEN costs Python more than this many moves cost the engine.
MIN_HISTORY = 30
# Well past the fifty-move rule, where earlier positions no longer matter.
MAX_HISTORY = 200


@dataclass
class Mainline:
    start: chess.Board
    moves: list[chess.Move]
    questions: list[str]  # one for the start, and one after each move
    ends_by_repetition: bool


def play_through(game: Game) -> Mainline:
    start = start_position(game.record)
    board = start.copy()
    moves, questions = [], [board.fen()]
    history = 0
    for ply in game.plies:
        move = parse_move(board, ply.word)
        # One run serves chess and Chess960 alike, so castling is always "king takes rook".
        uci = board.uci(move, chess960=True)
        board.push(move)
        moves.append(move)
        # To see repetitions, the engine needs the moves since the last capture or pawn move.
        if not move or history >= (MAX_HISTORY if board.halfmove_clock else MIN_HISTORY):
            questions.append(board.fen())
            history = 0
        else:
            questions.append(f"{questions[-1]} {'' if history else 'moves '}{uci}")
            history += 1
    decisive = game.record.tags.get("Result") in ("1-0", "0-1")
    return Mainline(start, moves, questions, not decisive and board.is_repetition())

"""Plays through a game, and words each of its positions as a request to the engine."""

from dataclasses import dataclass

import chess

from annotation.game import Game, parse_move, start_position

# Writing a FEN costs Python more than this many moves cost the engine.
MIN_HISTORY = 30
# Well past the fifty-move rule, where earlier positions no longer matter.
MAX_HISTORY = 200
SHORTEST_THREEFOLD = 8  # in plies


@dataclass
class Mainline:
    start: chess.Board
    moves: list[chess.Move]
    requests: list[str]  # one for the start, and one after each move
    drawing_plies: set[int]  # the indices of the moves after which a draw can be claimed


def is_drawn_by_rule(board: chess.Board) -> bool:
    if not board.halfmove_clock:
        return board.is_insufficient_material()
    return board.is_fifty_moves() or (
        board.halfmove_clock >= SHORTEST_THREEFOLD and board.is_repetition()
    )


def play_through(game: Game) -> Mainline:
    start = start_position(game.record)
    board = start.copy()
    moves, requests = [], [board.fen()]
    drawing_plies = set()
    history = 0
    for index, ply in enumerate(game.plies):
        move = parse_move(board, ply.word)
        # One run serves chess and Chess960 alike, so castling is always "king takes rook".
        uci = board.uci(move, chess960=True)
        board.push(move)
        moves.append(move)
        if not board.halfmove_clock:
            board.clear_stack()  # no earlier position can return, so none need be compared
        if is_drawn_by_rule(board):
            drawing_plies.add(index)
        # To see repetitions, the engine needs the moves since the last capture or pawn move.
        if not move or history >= (MAX_HISTORY if board.halfmove_clock else MIN_HISTORY):
            requests.append(board.fen())
            history = 0
        else:
            requests.append(f"{requests[-1]} {'' if history else 'moves '}{uci}")
            history += 1
    return Mainline(start, moves, requests, drawing_plies)

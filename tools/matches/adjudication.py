"""When a game is over: by the rules of chess, or because both engines agree."""

from dataclasses import dataclass
from enum import Enum

import chess

from matches.settings import DrawRule, ResignRule, Rules

# No position can stand for the third time sooner than this after a capture or a pawn's move.
PLIES_TO_THREEFOLD = 8


class Termination(Enum):
    """The values are those of PGN's Termination tag."""

    NORMAL = "normal"
    ADJUDICATION = "adjudication"
    ILLEGAL_MOVE = "rules infraction"
    CRASH = "abandoned"
    TIME_LOSS = "time forfeit"


FAULTS = (Termination.ILLEGAL_MOVE, Termination.CRASH, Termination.TIME_LOSS)


@dataclass(frozen=True)
class Ending:
    winner: chess.Color | None
    termination: Termination
    reason: str


def ending_by_rule(board: chess.Board) -> Ending | None:
    if not any(board.generate_legal_moves()):
        if board.is_check():
            return Ending(not board.turn, Termination.NORMAL, "checkmate")
        return Ending(None, Termination.NORMAL, "stalemate")
    if board.is_insufficient_material():
        return Ending(None, Termination.NORMAL, "insufficient material")
    if board.is_fifty_moves():
        return Ending(None, Termination.NORMAL, "fifty moves")
    if board.halfmove_clock >= PLIES_TO_THREEFOLD and board.is_repetition():
        return Ending(None, Termination.NORMAL, "threefold repetition")
    return None


def recent_scores(scores: list[int | None], moves: int) -> list[int]:
    """Both sides' scores for their last moves, or nothing if any is missing."""
    recent = [score for score in scores[-2 * moves :] if score is not None]
    return recent if len(recent) == 2 * moves else []


def agreed_win(scores: list[int | None], rule: ResignRule) -> Ending | None:
    recent = recent_scores(scores, rule.moves)
    if recent and (min(recent) >= rule.score or max(recent) <= -rule.score):
        return Ending(recent[0] > 0, Termination.ADJUDICATION, "both engines see a win")
    return None


def agreed_draw(scores: list[int | None], rule: DrawRule) -> Ending | None:
    recent = recent_scores(scores, rule.moves)
    if recent and len(scores) >= 2 * rule.after_move and max(map(abs, recent)) <= rule.score:
        return Ending(None, Termination.ADJUDICATION, "both engines see a draw")
    return None


def find_ending(board: chess.Board, scores: list[int | None], rules: Rules) -> Ending | None:
    """`scores` has an entry for every ply played, from White's side."""
    ending = ending_by_rule(board)
    if ending is None and rules.resign:
        ending = agreed_win(scores, rules.resign)
    if ending is None and rules.draw:
        ending = agreed_draw(scores, rules.draw)
    return ending

"""One game between two running engines."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import chess

from matches.adjudication import Ending, Termination, find_ending
from matches.engine import CrashError, Engine, Reply, SilenceError
from matches.settings import Player, Rules

# Entered around an engine's work; for an exclusive engine it waits until no other one works.
Turn = Callable[[Player], AbstractContextManager[object]]


class IllegalMoveError(Exception):
    """The engine's move is not one of the position's."""


TERMINATIONS: dict[type[Exception], Termination] = {
    IllegalMoveError: Termination.ILLEGAL_MOVE,
    CrashError: Termination.CRASH,
    SilenceError: Termination.TIME_LOSS,
}


@dataclass
class Side:
    engine: Engine
    clock: float = 0  # seconds left
    increment: float = 0
    replies: list[Reply] = field(default_factory=list)
    illegal_pvs: list[str] = field(default_factory=list)  # as messages


def milliseconds(seconds: float) -> int:
    return max(0, int(seconds * 1000))


def is_legal_line(root: chess.Board, pv: str) -> bool:
    board = root.copy(stack=False)
    try:
        return all(board.push_uci(move) for move in pv.split())
    except ValueError:
        return False


def starting_side(engine: Engine) -> Side:
    control = engine.player.time_control
    return Side(engine, control.base, control.increment) if control else Side(engine)


class Game:
    def __init__(self, fen: str, white: Engine, black: Engine, rules: Rules, turn: Turn) -> None:
        self.board = chess.Board(fen, chess960=rules.chess960)
        self.sides = {chess.WHITE: starting_side(white), chess.BLACK: starting_side(black)}
        self.replies: list[Reply] = []
        self._rules = rules
        self._turn = turn
        self._position = f"position fen {fen}"
        self._white_scores: list[int | None] = []

    def play(self) -> Ending:
        color = chess.WHITE
        try:
            for color in chess.COLORS:
                engine = self.sides[color].engine
                with self._turn(engine.player):
                    engine.new_game()
            while (ending := find_ending(self.board, self._white_scores, self._rules)) is None:
                color = self.board.turn
                self._push(self._think(self.sides[color]))
        except (IllegalMoveError, CrashError, SilenceError) as error:
            engine = self.sides[color].engine
            engine.kill()
            return Ending(not color, TERMINATIONS[type(error)], f"{engine.player.name}: {error}")
        return ending

    def _go_command(self, mover: Side) -> str:
        player = mover.engine.player
        words = [f"{key} {value}" for key, value in player.limits.items()]
        if player.time_control:
            for letter, color in (("w", chess.WHITE), ("b", chess.BLACK)):
                # An opponent without a clock is shown as having the mover's.
                side = self.sides[color] if self.sides[color].engine.player.time_control else mover
                words.append(f"{letter}time {max(1, milliseconds(side.clock))}")
                words.append(f"{letter}inc {milliseconds(side.increment)}")
        return " ".join(["go", *words])

    def _think(self, side: Side) -> Reply:
        player = side.engine.player
        if player.time_control:
            allowed = side.clock + self._rules.margin
        else:
            allowed = player.limits.get("movetime", 0) / 1000 + self._rules.timeout
        go = self._go_command(side)
        with self._turn(player):
            try:
                reply = side.engine.think(self._position, go, allowed)
            except SilenceError:
                side.engine.kill()  # or it would think on into the next engine's turn
                raise
        if reply.seconds > allowed:
            raise SilenceError(f"took {reply.seconds:.3f} s with {allowed:.3f} s left")
        side.clock = max(0, side.clock - reply.seconds) + side.increment
        return reply

    def _push(self, reply: Reply) -> None:
        try:
            move = self.board.parse_uci(reply.move)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise IllegalMoveError(f"illegal move '{reply.move}' in {self.board.fen()}")
        sign = 1 if self.board.turn == chess.WHITE else -1
        self._white_scores.append(None if reply.score is None else sign * reply.score)
        self._position += f" {move.uci()}" if self.replies else f" moves {move.uci()}"
        self.replies.append(reply)
        side = self.sides[self.board.turn]
        side.replies.append(reply)
        side.illegal_pvs += [
            f"{side.engine.player.name}: illegal PV '{pv}' in {self.board.fen()}"
            for pv in side.engine.pvs
            if not is_legal_line(self.board, pv)
        ]
        self.board.push(move)

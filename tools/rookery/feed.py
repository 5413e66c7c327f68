"""Turns a program's positions into the engine's input, a chunk at a time."""

import json
import time
from collections.abc import Iterable

import chess

Position = str | chess.Board

# The engine launches what it has whenever its input runs dry, so a chunk should fill a GPU. A slow
# source gets a turn of limited length, or it would hold back the results.
CHUNK_POSITIONS = 8192
CHUNK_SECONDS = 0.05


def board_text(board: chess.Board) -> str:
    """With the moves that a repetition could reach back through."""
    if not board.move_stack:
        return board.fen()
    earlier = board.copy(stack=board.halfmove_clock)
    moves = []
    while earlier.move_stack:
        move = earlier.pop()
        if not move or earlier.is_castling(move):  # nothing recurs across these
            earlier.push(move)
            break
        moves.append(move.uci())
    return f"{earlier.fen()} moves {' '.join(reversed(moves))}" if moves else earlier.fen()


def refusal(position: object, chess960: bool) -> str | None:
    if not isinstance(position, chess.Board):
        return f"{position!r:.60} is neither a FEN nor a chess.Board"
    if position.uci_variant != "chess":
        return f"the variant {position.uci_variant} is not supported"
    if position.chess960 and not chess960:
        return "a Chess960 board needs chess960=True"
    return None


class Feed:
    """The positions of one call. They are read in the caller's thread, as a database may need."""

    def __init__(self, positions: Iterable[Position], chess960: bool) -> None:
        self.positions = iter(positions)
        self.chess960 = chess960
        self.taken = 0
        self.has_ended = False
        self.failure: Exception | None = None  # the source's, to raise after the results before it
        self.refusals: dict[int, str] = {}  # by the position's number

    def text_of(self, position: object) -> str:
        if isinstance(position, str):
            return position.strip()
        if reason := refusal(position, self.chess960):
            self.refusals[self.taken + 1] = reason
            return ""  # which keeps its place
        assert isinstance(position, chess.Board)
        return board_text(position)

    def next_chunk(self) -> bytes:
        """As JSON, any text gets one answer. A bare line could pass for a comment or a header."""
        lines: list[str] = []
        deadline = time.monotonic() + CHUNK_SECONDS
        try:
            for position in self.positions:
                lines.append(f'{{"fen":{json.dumps(self.text_of(position))}}}\n')
                self.taken += 1
                if len(lines) == CHUNK_POSITIONS or time.monotonic() > deadline:
                    break
            else:
                self.has_ended = True
        except Exception as error:
            self.has_ended, self.failure = True, error
        return "".join(lines).encode()

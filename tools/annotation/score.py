"""A position's evaluation, and the winning chances that it gives a person."""

import math
from typing import NamedTuple

ODDS_PER_PAWN = 2
DECIDED_PAWNS = 30


class Score(NamedTuple):
    """From White's side."""

    centipawns: int  # at a mate, only the sign counts
    expected: float  # the share of the point that the engine would take, in percent
    mate: int | None = None  # in moves; 0 when it is on the board

    def chances(self) -> float:
        """White's share of the point, in percent.

        The engine's expectation knows that a small edge wins an endgame, but it assumes play
        without slips. The odds on the centipawns allow for those, so each counts half.
        """
        if self.mate is not None:
            return 100.0 if self.centipawns > 0 else 0.0
        pawns = max(-DECIDED_PAWNS, min(self.centipawns / 100, DECIDED_PAWNS))
        return (self.expected + 100 / (1 + math.pow(ODDS_PER_PAWN, -pawns))) / 2

    def __str__(self) -> str:
        if self.mate is not None:
            return f"#{self.mate if self.centipawns > 0 else -self.mate}"
        return f"{self.centipawns / 100:+.2f}" if self.centipawns else "0.00"


DRAWN = Score(0, 50)

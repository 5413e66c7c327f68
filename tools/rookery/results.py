"""What the engine says of a position, as the types that programs see."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Score(NamedTuple):
    """For the side to move. One of the two is None."""

    cp: int | None
    mate: int | None  # in moves: negative if that side gets mated, and 0 if it is mated


@dataclass(slots=True)
class Line:
    """One of the best moves, under `multipv`."""

    move: str
    san: str
    score: Score
    wdl: tuple[int, int, int]
    pv: list[str]


@dataclass(slots=True)
class Result:
    """The fields of `rookery analyse --format jsonl`. Those that do not apply are None."""

    line: int  # the position's number in its call, from 1
    id: str | None = None
    fen: str | None = None
    bestmove: str | None = None
    san: str | None = None
    score: Score | None = None
    wdl: tuple[int, int, int] | None = None
    depth: int | None = None
    nodes: int | None = None
    pv: list[str] | None = None
    lines: list[Line] | None = None
    solved: bool | None = None
    points: int | None = None
    error: str | None = None


def with_types(row: dict[str, Any]) -> dict[str, Any]:
    score = row["score"]
    row["score"] = Score(score.get("cp"), score.get("mate"))
    row["wdl"] = tuple(row["wdl"])
    return row


def parse_result(row: dict[str, Any]) -> Result:
    if "lines" in row:
        row["lines"] = [Line(**with_types(line)) for line in row["lines"]]
    return Result(**(row if "error" in row else with_types(row)))

"""The tags that a run adds to a game, and what they tell a later run."""

import re
from itertools import groupby

import chess

from rookery.annotation.game import BrokenGameError, Game, quoted
from rookery.annotation.records import Record

FORMAT_VERSION = 1
RUN_TAG = "RookeryAnnotation"
ACCURACY_TAGS = {chess.WHITE: "RookeryWhiteAccuracy", chess.BLACK: "RookeryBlackAccuracy"}
# These list the plies that had a note in our form before we came, which is therefore not ours.
KEPT_EVALS_TAG = "RookeryKeptEvals"
KEPT_VERDICTS_TAG = "RookeryKeptVerdicts"
OWN_TAGS = {
    name.lower() for name in (RUN_TAG, *ACCURACY_TAGS.values(), KEPT_EVALS_TAG, KEPT_VERDICTS_TAG)
}
VERSION = re.compile(r"version (\d+)")
PLY_RANGE = re.compile(r"(\d{1,7})(?:-(\d{1,7}))?")


def is_annotated(record: Record) -> bool:
    return bool(record.tag(RUN_TAG))


def check_version(record: Record) -> None:
    """Another version's additions could not be told from the user's notes."""
    version = VERSION.match(record.tag(RUN_TAG))
    if version and version[1] != str(FORMAT_VERSION):
        reason = f"its annotations have the unknown version {quoted(version[1])}"
        raise BrokenGameError(record.first_line(), reason)


def own_plies(game: Game, kept_tag: str) -> set[int]:
    """The indices of the plies where a note in our form is ours."""
    count = len(game.plies) if is_annotated(game.record) else 0
    plies = set(range(count))
    for kept in PLY_RANGE.finditer(game.record.tag(kept_tag)):
        plies.difference_update(range(int(kept[1]) - 1, min(int(kept[2] or kept[1]), count)))
    return plies


def ply_ranges(is_listed: list[bool]) -> str:
    """Such as "1-3 7", counting from the game's first ply."""
    ranges = []
    for listed, run in groupby(enumerate(is_listed, 1), key=lambda pair: pair[1]):
        first, *rest = (ply for ply, _ in run)
        if listed:
            ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return " ".join(ranges)

"""Who played a game."""

import re
import unicodedata

import chess

from rookery.annotation.records import Record
from rookery.text import readable

SIDE_TAGS = {chess.WHITE: "White", chess.BLACK: "Black"}


def known_tag(record: Record, name: str) -> str:
    """Empty where PGN has question marks for the unknown."""
    value = readable(record.tag(name)).replace(".??", "").strip()
    return value if value.strip("?- ") else ""


def name_key(name: str) -> str:
    """The same for "Réti, Richard" and "richard réti"."""
    return " ".join(sorted(re.findall(r"[^\s,]+", unicodedata.normalize("NFC", name).casefold())))


def sides_of(record: Record, player: str | None) -> list[chess.Color]:
    """The sides that the player had, or both if nobody is named."""
    return [
        side
        for side, tag in SIDE_TAGS.items()
        if player is None or name_key(known_tag(record, tag)) == name_key(readable(player))
    ]

"""Finds where each game of a PGN file begins and ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from rookery.annotation.sources import open_source, source_name
from rookery.annotation.tokens import (
    MAX_GAME_SIZE,
    SPACE,
    TOO_LONG,
    Kind,
    Token,
    read_tokens,
    shared_token,
)
from rookery.files import InputError

TAGS = (Kind.TAG, Kind.BAD_TAG)
REMARKS = (Kind.COMMENT, Kind.LINE_COMMENT, Kind.ESCAPE, Kind.PROSE)
BESIDE_MOVES = (Kind.NUMBER, Kind.GLYPH, Kind.COMMENT, Kind.CLOSE)
LINE_END = re.compile(r"\r\n|\r|\n")
WHITE_MOVE_NUMBER = re.compile(r"(\d+)\.?")
DIGIT = re.compile(r"\d")


def tag_name(token: Token) -> str:
    """In lower case, since the case of a name means nothing."""
    return token.text[1:].partition('"')[0].strip().lower()


def tag_value(token: Token) -> str:
    return re.sub(r'\\([\\"])', r"\1", token.text.partition('"')[2].rpartition('"')[0])


def white_move_number(token: Token) -> int | None:
    match = token.kind is Kind.NUMBER and WHITE_MOVE_NUMBER.fullmatch(token.text)
    return int(match[1]) if match else None


@dataclass
class Record:
    """The tokens of one game, sound or broken. Every byte of a file is in exactly one record."""

    source: str
    tokens: list[Token] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)  # by tag_name
    has_movetext: bool = False
    has_result: bool = False
    size: int = 0
    depth: int = 0  # of variations
    plies: int = 0  # in the main line
    move_number: int = 0  # the last that the main line gave
    last: Token = SPACE  # the last token but space
    line_ends: int = 0  # in the space since that token
    closing_remarks: int | None = None  # where they begin, after the moves so far and a blank line

    def tag(self, name: str) -> str:
        return self.tags.get(name.lower(), "")

    def text(self) -> str:
        return "".join(token.text for token in self.tokens)

    def is_game(self) -> bool:
        """False for a record of remarks alone."""
        return bool(self.tags) or self.has_movetext

    def first_line(self) -> int:
        ignored = (Kind.SPACE, Kind.BOM, *REMARKS)
        return next((token.line for token in self.tokens if token.kind not in ignored), 1)

    def after_blank_line(self) -> bool:
        return self.line_ends > 1

    def is_outside(self, token: Token) -> bool:
        """Whether the token would stand before, between or after the games."""
        if self.has_result or not self.is_game() or self.last.kind is Kind.PROSE:
            return True
        # A game without a result may go on after a blank line, but not with a plain word.
        is_word = (
            token.kind is Kind.MOVE and self.after_blank_line() and not DIGIT.search(token.text)
        )
        return is_word and self.plies > 0 and not self.depth

    def ends_before_tag(self, token: Token) -> bool:
        # A blank line may stand among the tags, so only a repeated tag shows a new game.
        name = tag_name(token)
        if self.has_movetext or name not in self.tags:
            return self.has_movetext
        return self.after_blank_line() or (name == "event" and tag_value(token) != self.tag(name))

    def numbers_start_again(self, token: Token) -> bool:
        number = white_move_number(token)
        if number is None or self.depth or not self.plies:
            return False
        if self.after_blank_line():
            return number == 1 or number < self.move_number
        # Some write "1." before Black's first move too.
        return number == 1 and self.line_ends > 0 and self.plies > 1

    def ends_before(self, token: Token) -> bool:
        if token.kind in TAGS:
            return self.ends_before_tag(token)
        if token.kind is Kind.BOM:
            return self.is_game()
        if token.kind is Kind.PROSE:
            return self.is_game() and (self.after_blank_line() or not self.has_result)
        if token.kind in REMARKS:
            return self.has_result and self.after_blank_line()
        if self.has_result:
            return token.kind is not Kind.RESULT
        return self.last.kind is Kind.UNCLOSED_COMMENT or self.numbers_start_again(token)

    def add(self, token: Token) -> None:
        # No message gives the line of these, and without it they can be shared.
        is_plain = token.kind is Kind.SPACE or (self.depth > 0 and token.kind in BESIDE_MOVES)
        self.tokens.append(shared_token(token.kind, token.text) if is_plain else token)
        self.size += len(token.text)
        if self.size > MAX_GAME_SIZE:
            raise InputError(f"{self.source}:{self.first_line()}: {TOO_LONG}")
        kind = token.kind
        if kind is Kind.SPACE or kind is Kind.BOM:
            self.line_ends += token.text.endswith(("\r", "\n"))
            return
        if kind not in REMARKS:
            self.closing_remarks = None
        elif self.closing_remarks is None and self.plies and self.after_blank_line():
            self.closing_remarks = len(self.tokens) - 1
        self.last, self.line_ends = token, 0
        if kind in TAGS:
            self.tags.setdefault(tag_name(token), tag_value(token))
        elif kind not in REMARKS:
            self.add_movetext(token)

    def add_movetext(self, token: Token) -> None:
        kind = token.kind
        self.has_movetext = True
        self.depth += (kind is Kind.OPEN) - (kind is Kind.CLOSE)
        if self.depth <= 0:
            self.has_result |= kind is Kind.RESULT
            self.plies += kind is Kind.MOVE
            self.move_number = white_move_number(token) or self.move_number

    def start_next(self) -> "Record":
        """Remarks that a blank line parts from the last move are the next game's, so they move."""
        following = Record(self.source)
        if self.closing_remarks is not None:
            for token in self.tokens[self.closing_remarks :]:
                following.add(token)
            del self.tokens[self.closing_remarks :]
        return following


def split_records(file: TextIO, source: str) -> Iterator[Record]:
    record = Record(source)

    def is_outside(token: Token) -> bool:
        return record.is_outside(token)

    for token in read_tokens(file, source, is_outside):
        if token.kind is not Kind.SPACE and record.ends_before(token):
            finished, record = record, record.start_next()
            yield finished
        record.add(token)
    last = record.start_next()
    yield record
    if last.tokens:
        yield last


def read_records(path: str) -> Iterator[Record]:
    with open_source(path) as file:
        yield from split_records(file, source_name(path))

"""Finds where each game of a PGN file begins and ends."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from annotation.tokens import MAX_GAME_SIZE, TOO_LONG, Kind, Token, read_tokens
from common.files import InputError

STANDARD_INPUT = "-"
TAGS = (Kind.TAG, Kind.BAD_TAG)
REMARKS = (Kind.COMMENT, Kind.LINE_COMMENT, Kind.ESCAPE)
LINE_END = re.compile(r"\r\n|\r|\n")
UTF16_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def tag_name(token: Token) -> str:
    return token.text[1:].partition('"')[0].strip()


def tag_value(token: Token) -> str:
    return re.sub(r'\\([\\"])', r"\1", token.text.partition('"')[2].rpartition('"')[0])


@dataclass
class Record:
    """The tokens of one game, sound or broken. Every byte of a file is in exactly one record."""

    source: str
    tokens: list[Token] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    has_movetext: bool = False
    has_result: bool = False
    size: int = 0
    depth: int = 0  # of variations
    last_line: int = 0  # where the last token but space began

    def text(self) -> str:
        return "".join(token.text for token in self.tokens)

    def is_game(self) -> bool:
        """False for a record of remarks alone."""
        return bool(self.tags) or self.has_movetext

    def first_line(self) -> int:
        ignored = (Kind.SPACE, Kind.BOM, *REMARKS)
        return next((token.line for token in self.tokens if token.kind not in ignored), 1)

    def ends_before(self, token: Token) -> bool:
        after_gap = token.line > self.last_line + 1
        if token.kind in TAGS:
            # A blank line may stand among the tags, so only a repeated tag shows a new game.
            return self.has_movetext or (after_gap and tag_name(token) in self.tags)
        if token.kind is Kind.BOM:
            return self.is_game()
        if token.kind in REMARKS:
            return self.has_result and after_gap
        return self.has_result and token.kind is not Kind.RESULT

    def add(self, token: Token) -> None:
        self.tokens.append(token)
        self.size += len(token.text)
        if self.size > MAX_GAME_SIZE:
            raise InputError(f"{self.source}:{self.first_line()}: {TOO_LONG}")
        kind = token.kind
        if kind is Kind.SPACE or kind is Kind.BOM:
            return
        self.last_line = token.line
        if kind in TAGS:
            self.tags.setdefault(tag_name(token), tag_value(token))
        elif kind not in REMARKS:
            self.has_movetext = True
            self.depth += (kind is Kind.OPEN) - (kind is Kind.CLOSE)
            self.has_result |= kind is Kind.RESULT and self.depth <= 0


def as_text(file: io.BufferedReader) -> io.TextIOWrapper:
    """A byte-order mark stays in the text, so UTF-16 comes out as UTF-8 that says what it is."""
    if encoding := UTF16_MARKS.get(file.peek(2)[:2]):
        return io.TextIOWrapper(file, encoding, newline="")
    return io.TextIOWrapper(file, "utf-8", "surrogateescape", newline="")


def read_records(path: str) -> Iterator[Record]:
    piped = path == STANDARD_INPUT
    source = "standard input" if piped else path
    with open(0 if piped else path, "rb", closefd=not piped) as raw, as_text(raw) as file:
        record = Record(source)
        for token in read_tokens(file, source):
            if token.kind is not Kind.SPACE and record.ends_before(token):
                yield record
                record = Record(source)
            record.add(token)
        yield record

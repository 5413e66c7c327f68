"""Cuts PGN into tokens that, joined again, are the same bytes.

python-chess's reader and exporter normalise what passes through them and drop some of it, so they
get only the moves. Bytes that are not UTF-8 travel as surrogates and are written back as they came.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, TextIO

from rookery.annotation.spelling import (
    CHECK_SIGNS,
    EN_PASSANT,
    EVALUATION_SIGNS,
    FEN_OR_TAG_END,
    MOVE,
    RESULT,
    TAG_START,
    is_pgn,
)
from rookery.files import InputError
from rookery.text import BOM

MAX_GAME_SIZE = 8 * 2**20
TOO_LONG = f"a game is longer than the limit of {MAX_GAME_SIZE >> 20} MB"


class Kind(Enum):
    SPACE = auto()
    BOM = auto()
    TAG = auto()
    BAD_TAG = auto()
    COMMENT = auto()
    UNCLOSED_COMMENT = auto()
    LINE_COMMENT = auto()
    ESCAPE = auto()  # a line that begins with %
    PROSE = auto()  # a title, or other text between games
    NUMBER = auto()
    GLYPH = auto()
    OPEN = auto()
    CLOSE = auto()
    RESULT = auto()
    MOVE = auto()  # or any other word
    VARIATION = auto()  # the tokens from OPEN to CLOSE, as the parts of one


class Token(NamedTuple):
    kind: Kind
    text: str
    line: int = 0
    parts: tuple["Token", ...] = ()


SPACE = Token(Kind.SPACE, " ")

WORD_END = r"(?![^\s(){};$\[\ufeff\x1a])"
PATTERNS = {
    Kind.SPACE: r"[\s\x1a\udca0]+",  # with DOS's end of file and Latin-1's no-break space
    Kind.BOM: BOM,
    Kind.ESCAPE: r"(?:^|(?<=^\ufeff))%[^\r\n]*",
    Kind.LINE_COMMENT: r";[^\r\n]*",
    Kind.COMMENT: r"\{[^{}]*\}",
    Kind.UNCLOSED_COMMENT: r"\{",  # until finish_comment finds its end
    # Many programs do not escape the quotes in a value. The repeats are possessive, because
    # otherwise the matcher keeps a place to go back to for each character.
    Kind.TAG: TAG_START.pattern + r'(?:(?:[^\\"]++|\\.)*+"\s*\]|.*?"\s*\])',
    Kind.BAD_TAG: r"\[\s*\w[^\r\n]*",
    Kind.RESULT: RESULT + WORD_END,
    Kind.NUMBER: rf"\d{{1,7}}[.…]+(?: [.…]+)?|[.…]+|(?!0000)\d{{1,7}}{WORD_END}",
    # A file that was once a string in a program has backslashes before its dollars.
    Kind.GLYPH: (
        rf"\\?\$\d+|[!?]+|{EN_PASSANT}[{CHECK_SIGNS}]*(?!\w)"
        rf"|(?:(?!--)[{EVALUATION_SIGNS}{CHECK_SIGNS}]+|N){WORD_END}"
    ),
    Kind.OPEN: r"\(",
    Kind.CLOSE: r"\)",
    Kind.MOVE: (
        rf"(?:[a-h]x?)?[a-h][18]=?\([QRBN]\)[{CHECK_SIGNS}]*"
        rf"|(?:[a-h]x?)?[a-h][36][{CHECK_SIGNS}]?{EN_PASSANT}[{CHECK_SIGNS}]*"
        r"|[^\s(){};$!?*\ufeff\x1a\udca0]+|."
    ),
}
TOKEN = re.compile("|".join(f"({pattern})" for pattern in PATTERNS.values()))
KIND_OF_GROUP = dict(enumerate(PATTERNS, 1))
NEVER_PROSE = (Kind.SPACE, Kind.BOM, Kind.ESCAPE)
BRACE = re.compile("[{}]")
GAME_START = re.compile(rf"[\s\ufeff]*(?:{TAG_START.pattern}|1\.? ?{MOVE})")
BEFORE_COMMENT = re.compile(rf'(?:{MOVE}\S*|\$\d+|\d\.+|{RESULT}|"\])[\s()]*\Z')
LOOK_BACK = 40  # characters, enough for a move and its glyphs

# A token takes a hundred times the memory of its text, so equal ones are shared.
shared_token = lru_cache(maxsize=2**13)(Token)


def pgn_text(tokens: Iterable[Token]) -> str:
    """Prose becomes a comment, or other programs would take it for a game."""
    return "".join(f"; {text}" if kind is Kind.PROSE else text for kind, text, _, _ in tokens)


class Cursor:
    """A place in a file. Lines that were read ahead can be given back."""

    def __init__(self, file: TextIO, source: str) -> None:
        self.file = file
        self.source = source
        self.given_back: deque[str] = deque()
        self.line = ""
        self.number = 0
        self.column = 0

    def read_line(self) -> str:
        try:
            line = self.file.readline(MAX_GAME_SIZE + 1)
        except UnicodeDecodeError as error:
            raise InputError(f"{self.source}: damaged UTF-16: {error.reason}") from None
        if "\0" in line:
            raise InputError(
                f"{self.source}:{self.number}: not text; "
                "unpack any archive but .gz, .bz2 and .zst, and give UTF-16 a byte-order mark"
            )
        if len(line) > MAX_GAME_SIZE:
            raise InputError(f"{self.source}:{self.number}: {TOO_LONG}")
        return line

    def next_line(self) -> bool:
        self.number += 1
        self.column = 0
        self.line = self.given_back.popleft() if self.given_back else self.read_line()
        return bool(self.line)

    def take(self, end: int) -> str:
        text, self.column = self.line[self.column : end], end
        return text

    def go_back(self, lines: list[str]) -> None:
        """Returns to the first of the given lines, which stand just before the present one."""
        self.given_back.extendleft(reversed([*lines, self.line]))
        self.number -= len(lines) + 1
        self.next_line()


def follows_a_move(cursor: Cursor, place: int, earlier_line: str) -> bool:
    start = max(cursor.column, place - LOOK_BACK)
    return bool(BEFORE_COMMENT.search(earlier_line[-LOOK_BACK:] + cursor.line[start:place]))


def finish_comment(cursor: Cursor) -> Token:
    """Reads on from an opening brace.

    A comment may quote a game, or hold an opening brace. But where that brace follows a move or
    the start of a game it opens another comment, and this one has lost its end.
    """
    first_number, size = cursor.number, 0
    pieces = [""]  # one for each line
    next_game = 0  # the index of the first piece that could begin a game
    while cursor.line and size <= MAX_GAME_SIZE:
        if not next_game and not cursor.column and GAME_START.match(cursor.line):
            next_game = len(pieces)
        brace = BRACE.search(cursor.line, cursor.column)
        if brace and brace[0] == "{":
            if next_game:
                break
            if follows_a_move(cursor, brace.start(), pieces[-1]):
                pieces.append(cursor.take(brace.start()))
                break
        if end := cursor.line.find("}", cursor.column) + 1:
            return Token(Kind.COMMENT, "{" + "".join(pieces) + cursor.take(end), first_number)
        pieces.append(cursor.take(len(cursor.line)))
        size += len(pieces[-1])
        cursor.next_line()
    if next_game:
        cursor.go_back(pieces[next_game:])
        del pieces[next_game:]
    return Token(Kind.UNCLOSED_COMMENT, "{" + "".join(pieces), first_number)


def finish_prose(start: Token, cursor: Cursor) -> Token:
    text = start.text + cursor.take(len(cursor.line.rstrip("\r\n")))
    # The game below must not be read without what may be its start position.
    return Token(Kind.BAD_TAG if FEN_OR_TAG_END.search(text) else Kind.PROSE, text, start.line)


def read_tokens(file: TextIO, source: str, is_outside: Callable[[Token], bool]) -> Iterator[Token]:
    """The function tells whether a token would stand outside any game, where prose may be."""
    cursor = Cursor(file, source)
    while cursor.next_line():
        while match := TOKEN.match(cursor.line, cursor.column):
            token = shared_token(KIND_OF_GROUP[match.lastindex or 0], match[0], cursor.number)
            cursor.column = match.end()
            if token.kind is Kind.UNCLOSED_COMMENT:
                token = finish_comment(cursor)
            elif (
                token.kind not in NEVER_PROSE
                and is_outside(token)
                and not is_pgn(cursor.line, match.start())
            ):
                token = finish_prose(token, cursor)
            yield token

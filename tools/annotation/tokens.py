"""Cuts PGN into tokens that, joined again, are the same bytes.

python-chess's reader and exporter normalise what passes through them and drop some of it, so they
get only the moves. Bytes that are not UTF-8 travel as surrogates and are written back as they came.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple, TextIO

from common.files import InputError

BOM = "\ufeff"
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
    Kind.COMMENT: r"\{[^}]*\}",
    Kind.UNCLOSED_COMMENT: r"\{[^}]*",
    # Many programs do not escape the quotes in a value.
    Kind.TAG: r'\[\s*\w[\w+#=:-]*\s*"(?:(?:\\.|[^\\"])*"\s*\]|.*?"\s*\])',
    Kind.BAD_TAG: r"\[\s*\w[^\r\n]*",
    Kind.RESULT: rf"(?:1[-\u2013]0|0[-\u2013]1|1/2(?:[-\u2013]1/2)?|½[-\u2013]½|\*){WORD_END}",
    Kind.NUMBER: rf"\d{{1,7}}[.…]+|[.…]+|(?!0000)\d{{1,7}}{WORD_END}",
    # A file that was once a string in a program has backslashes before its dollars.
    Kind.GLYPH: rf"\\?\$\d+|[!?]+|(?:(?!--)[-+=/~±∓⩲⩱∞]+|e\.p\.|N){WORD_END}",
    Kind.OPEN: r"\(",
    Kind.CLOSE: r"\)",
    Kind.MOVE: r"[^\s(){};$!?*\ufeff\x1a\udca0]+|.",
}
TOKEN = re.compile("|".join(f"({pattern})" for pattern in PATTERNS.values()))
KIND_OF_GROUP = dict(enumerate(PATTERNS, 1))
FIRST_TAG = re.compile(r'\ufeff?\[Event\s+".*"\]\s*')


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def readable(text: str) -> str:
    """The text to show a person. What is not UTF-8 is Latin-1, as Windows extends it."""
    try:
        return to_bytes(text).decode("utf-8")
    except UnicodeDecodeError:
        return to_bytes(text).decode("cp1252", "replace")


def next_line(file: TextIO, source: str) -> str:
    try:
        return file.readline(MAX_GAME_SIZE + 1)
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: damaged UTF-16: {error.reason}") from None


def numbered_lines(file: TextIO, source: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: next_line(file, source), ""), 1):
        if "\0" in line:
            raise InputError(
                f"{source}:{number}: not text; "
                "if it is compressed, or UTF-16 with no byte-order mark, convert it first"
            )
        if len(line) > MAX_GAME_SIZE:
            raise InputError(f"{source}:{number}: {TOO_LONG}")
        yield number, line


def finish_comment(
    start: Token, lines: Iterator[tuple[int, str]], source: str
) -> tuple[Token, int, str, int]:
    """Reads on to the closing brace. Returns the comment, and the line and column after it."""
    pieces, size = [start.text], 0
    for number, line in lines:
        # One missing brace must not swallow the games that follow.
        if pieces[-1].isspace() and FIRST_TAG.fullmatch(line):
            return start._replace(text="".join(pieces)), number, line, 0
        if end := line.find("}") + 1:
            return Token(Kind.COMMENT, "".join(pieces) + line[:end], start.line), number, line, end
        pieces.append(line)
        size += len(line)
        if size > MAX_GAME_SIZE:
            raise InputError(f"{source}:{start.line}: {TOO_LONG}")
    return start._replace(text="".join(pieces)), start.line, "", 0


def read_tokens(file: TextIO, source: str) -> Iterator[Token]:
    lines = numbered_lines(file, source)
    for first in lines:
        (number, line), column = first, 0
        while match := TOKEN.match(line, column):
            token = Token(KIND_OF_GROUP[match.lastindex or 0], match[0], number)
            column = match.end()
            if token.kind is Kind.UNCLOSED_COMMENT:
                token, number, line, column = finish_comment(token, lines, source)
            yield token

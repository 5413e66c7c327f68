"""The lines of a file of FEN or EPD positions, without what people put around them."""

import re
from contextlib import suppress
from pathlib import Path

from rookery.files import InputError
from rookery.text import BOM, as_text

BOARD = re.compile(r"(?<![A-Za-z0-9/])[A-Za-z0-9]+(?:/[A-Za-z0-9]+){7}")
MISTYPED = re.compile(r"(?:/[0-9pnbrqkPNBRQK]+){3}| [wb] [-KQkq]")
COMMENT = re.compile(r";|#(?!\d+(?![\w/]))")  # but `#12` numbers a position
FILLER = re.compile(r'[\s,;|"=_*+:-]*$|```|sep=|\[SetUp ')
TOTALS = re.compile(r"\W*(?:(?:grand |sub)?totals?|sum|average|\d+ (?:positions|rows))\b", re.I)
PGN = re.compile(r'\[(?!FEN |SetUp )\w+ "|1\. ?[a-hN][a-h]?[34]\b')
TYPOGRAPHY = str.maketrans({"\u00a0": " ", "\u2013": "-", "\u2014": "-"})


def from_board_on(line: str) -> str:
    """Without a number, a label or other cells before the position."""
    board = BOARD.search(line)
    return line[board.start() :] if board else line


def is_attempt(line: str) -> bool:
    return bool(BOARD.search(line) or MISTYPED.search(line))


def says_nothing(line: str) -> bool:
    if COMMENT.match(line) or FILLER.match(line):
        return True
    return bool(line.startswith("#") or TOTALS.match(line)) and not is_attempt(line)


def read_text(path: Path) -> str:
    with path.open("rb") as raw, as_text(raw, "replace") as file, suppress(UnicodeDecodeError):
        if "\0" not in (text := file.read()):
            return text.removeprefix(BOM)
    raise InputError(f"{path}: not UTF-8 text; unpack it, or save it as UTF-8")


def position_lines(path: Path) -> list[tuple[int, str]]:
    """With their numbers. Text above the first position is a title, and is left out."""
    text = read_text(path).translate(TYPOGRAPHY)
    numbered = enumerate(map(str.strip, text.splitlines()), 1)
    lines = [(number, line) for number, line in numbered if not says_nothing(line)]
    for number, line in lines:
        if PGN.match(line) and not is_attempt(line):
            raise InputError(f"{path}:{number}: this is PGN, not one position a line")
    if not lines:
        raise InputError(f"{path}: no positions")
    title = next((index for index, (_, line) in enumerate(lines) if is_attempt(line)), 0)
    return lines[title:]

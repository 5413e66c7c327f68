"""Moves and results as people type them, and how to tell them from other text."""

import re
from collections.abc import Sequence
from functools import lru_cache

FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞\u00d7:\u2013\u2014", "KQRBNKQRBNxx--", "♙♟")
DASH = r"[-\u2013\u2014]"
RESULT = (
    rf"(?:1 ?(?:{DASH}|:) ?0|0 ?(?:{DASH}|:) ?1"
    rf"|(?:1/2|½|0[.,]5) ?(?:{DASH}|:) ?(?:1/2|½|0[.,]5)|1/2|\*)"
)
EN_PASSANT = r"(?i:e\.? ?p\.?)"
EVALUATION_SIGNS = "-+=/~±∓⩲⩱∞"
CHECK_SIGNS = "+#†‡"
CASTLING = rf"[Oo0](?:{DASH}[Oo0]){{1,2}}|O{{2,3}}"
DESCRIPTIVE = r"[PNBRQK]-[QK]?[RNB]?[1-8]"
NULL_MOVE = r"--(?!-)|Z0|0000"
# With the pieces' letters of any language, so that such a game is refused rather than overlooked.
MOVE = (
    r"(?:[A-Z♔-♟\u0400-\u042fnrqkb]?[a-h]?[1-8]?[-x:\u00d7\u2013]?[a-h][1-8](?!\d)"
    rf"|{DESCRIPTIVE}|(?:{CASTLING}|{NULL_MOVE})(?!\w))"
)
# What follows a move number may be mistyped.
ANY_MOVE = re.compile(rf"(?<![^\W\d]){MOVE}|\d\.\s?[^\s\d.]{{1,6}}\d")
# A title may name an opening by a move or two.
MOVES_IN_A_TITLE = 2
# Only a piece can go from the b-file to these files.
PIECE_IN_LOWER_CASE = re.compile(r"[nrqk]|b[-x]?[bd-h]\d$")
PGN_START = re.compile(
    r"[{;]"
    r"|\[(?!/?\w+\]\s*$)\s*\w"  # a tag, sound or not, but not a forum's [pgn]
    r"|1\W{0,8}(?:$|[{;])"  # the first move's number, with the move further on
    rf"|{RESULT}\s*$"
)
MOVE_START = re.compile(rf"(?:\d+\W{{0,8}}|[.…]+\s*)?{MOVE}")
PLAIN_WORD = re.compile(r"\b[^\W\d]{4,}+\b")
NOTE_OR_RESULT = re.compile(rf"[{{;]|(?<!\S){RESULT}(?!\S)")
TAG_START = re.compile(r'\[\s*\w[\w+#=:-]*\s*"')
FEN_OR_TAG_END = re.compile(r'(?:/[1-8pnbrqkPNBRQK]{1,8}){7}|"\]')


def has_prose(line: str, column: int) -> bool:
    """As in "1.e4 repertoire". A game has its words in comments, and a title has no result."""
    return bool(PLAIN_WORD.search(line, column)) and not NOTE_OR_RESULT.search(line, column)


def is_pgn(line: str, column: int) -> bool:
    """False if the rest of a line outside any game is a title, a total or the like."""
    if PGN_START.match(line, column) or TAG_START.search(line, column):
        return True
    if MOVE_START.match(line, column) and not has_prose(line, column):
        return True
    moves = enumerate(ANY_MOVE.finditer(line, column), 1)
    return any(count > MOVES_IN_A_TITLE for count, _ in moves)


@lru_cache(maxsize=2**12)
def readings(word: str) -> Sequence[str]:
    """The word as python-chess may know it, with the likeliest meaning first."""
    signs = EVALUATION_SIGNS + CHECK_SIGNS
    san = word.translate(FIGURINES)
    san = re.sub(rf"{EN_PASSANT}$", "", san.rstrip(signs)).rstrip(signs) or san
    if re.fullmatch(CASTLING, san):
        return ["-".join("O" * len(san.replace("-", "")))]
    san = re.sub(r"(?<=[18])=?[(/]([QRBN])\)?$", r"=\1", san.removeprefix("P"))
    as_piece = san[:1].upper() + san[1:]
    if PIECE_IN_LOWER_CASE.match(san):
        return [as_piece]
    return [san, as_piece] if re.fullmatch(r"bx?[ac]\d", san) else [san]

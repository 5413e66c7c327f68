"""Writes games back. Apart from the additions, only the space between tokens changes."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from rookery.annotation.game import Game, move_number
from rookery.annotation.judgement import Review
from rookery.annotation.notes import annotated, foreign_notes, kept_tags
from rookery.annotation.own_tags import ACCURACY_TAGS, FORMAT_VERSION, OWN_TAGS, RUN_TAG
from rookery.annotation.records import LINE_END, Record, tag_name
from rookery.annotation.sources import NOT_UTF8, as_unicode
from rookery.annotation.tokens import SPACE, Kind, Token, pgn_text
from rookery.text import BOM, to_bytes

WIDTH = 79
LINE_BREAK = ""


def flattened(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.parts or (token,)


def unbreakable_runs(tokens: Iterable[Token]) -> Iterator[str]:
    """The texts between which a line may end, and LINE_BREAK where it must."""
    run, after_number = "", False
    for kind, text, _, _ in flattened(tokens):
        if kind is Kind.SPACE and after_number:
            run = run.rstrip(" ") + " "
            continue
        after_number = kind is Kind.NUMBER
        if run and (kind is Kind.SPACE or kind is Kind.ESCAPE):
            yield run.rstrip(" ")
            run = ""
        if kind is Kind.ESCAPE:
            yield from (LINE_BREAK, text, LINE_BREAK)
        elif kind is Kind.LINE_COMMENT:
            yield from (run + text, LINE_BREAK)
            run = ""
        elif kind is not Kind.SPACE:
            run += text
    if run:
        yield run.rstrip(" ")


def wrapped(tokens: Iterable[Token], newline: str) -> str:
    pieces, column = [], 0
    for run in unbreakable_runs(tokens):
        lines = LINE_END.split(run)
        # In the first column, a % would turn the rest of the line into an escape.
        overflows = column + 1 + len(lines[0]) > WIDTH and not run.startswith("%")
        if column and (run == LINE_BREAK or overflows):
            pieces.append(newline)
            column = 0
        elif column:
            pieces.append(" ")
            column += 1
        pieces.append(run)
        column = len(lines[-1]) + (column if len(lines) == 1 else 0)
    return "".join(pieces)


def movetext(review: Review, notes: list[list[Token]]) -> Iterator[Token]:
    game = review.game
    written_number = ""
    for index, ply in enumerate(game.plies):
        yield from ply.lead
        numbers = [token.text for token in ply.lead if token.kind is Kind.NUMBER]
        if not numbers:
            # After a comment Black's move needs a number, which follows the game's own count.
            count = review.main.line.start.ply() + index
            number = f"{written_number}..." if written_number and count % 2 else move_number(count)
            yield from (SPACE, Token(Kind.NUMBER, number), SPACE)
        written_number = numbers[0].rstrip(".… ") if numbers else ""
        yield ply.word
        answer, slip = review.main.answers[index + 1], review.main.slips.get(index)
        yield from annotated(notes[index], answer, slip)
    yield from game.rest
    yield from (SPACE, *game.tail[:1])


def foreign_head(game: Game) -> str:
    kept: list[Token] = []
    for token in game.head:
        if token.kind is Kind.TAG and tag_name(token) in OWN_TAGS:
            while kept and kept[-1].kind is Kind.SPACE:
                kept.pop()
        else:
            kept.append(token)
    return pgn_text(kept).lstrip()


def annotated_text(review: Review, limits: str) -> str:
    game = review.game
    tags = {RUN_TAG: f"version {FORMAT_VERSION}, {limits}"}
    for side, name in ACCURACY_TAGS.items():
        if side in review.accuracy:
            tags[name] = f"{review.accuracy[side]:.1f}"
    notes = foreign_notes(game)
    tags |= kept_tags(notes)
    head = foreign_head(game)
    if head.removeprefix(BOM):
        head += game.newline
    head += "".join(f'[{name} "{value}"]{game.newline}' for name, value in tags.items())
    tail = pgn_text(game.tail[1:])
    text = head + game.newline + wrapped(movetext(review, notes), game.newline) + tail
    return text if text.endswith(("\r", "\n")) else text + game.newline


class PgnOutput:
    def __init__(self, write: Callable[[bytes], None], needs_utf8: Callable[[], bool]) -> None:
        """Games in an older encoding keep it, whichever it is, unless others would differ."""
        self.write = write
        self.needs_utf8 = cache(needs_utf8)  # it may read all the inputs, so it is asked late
        self.owed = ""  # line ends, to make a blank line before the next game
        self.started = False
        self.copying: str | None = None  # the file whose record was last passed through

    def add(self, record: Record, annotated_pgn: str | None) -> None:
        """A record that was not annotated is passed through."""
        text = annotated_pgn or pgn_text(record.tokens)
        if self.started:
            continues_copy = not annotated_pgn and self.copying == record.source
            text = text if continues_copy else self.owed + text.removeprefix(BOM)
        if not text:
            return
        if NOT_UTF8.search(text) and self.needs_utf8():
            text = as_unicode(text)
        self.write(to_bytes(text))
        self.started = True
        self.copying = None if annotated_pgn else record.source
        line_ends = LINE_END.findall(text[len(text.rstrip()) :])
        self.owed = (line_ends[0] if line_ends else "\n") * (2 - len(line_ends))

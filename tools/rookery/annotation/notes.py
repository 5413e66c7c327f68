"""The notes that are added to a move, and how a later run knows them from anyone else's."""

import re

from rookery.annotation.engine import Answer
from rookery.annotation.game import Game
from rookery.annotation.judgement import MARKS, Slip, numbered
from rookery.annotation.own_tags import KEPT_EVALS_TAG, KEPT_VERDICTS_TAG, own_plies, ply_ranges
from rookery.annotation.tokens import SPACE, Kind, Token

SCORE = r"(?:#-?\d+|[-+]?\d+\.\d\d)"
MOVE_GLYPH = re.compile(r"[!?]+|\\?\$[1-6]")
# To the letter: other programs put spaces in the braces, leave out the depth or count centipawns.
OWN_EVAL = re.compile(rf"\{{\[%eval {SCORE},\d+\]\}}")
# "Rookery's view" says that the move's mark is someone else's.
VERDICT = re.compile(
    rf"Rookery(?P<view>'s\s+view)?:\s+(?P<name>{'|'.join(mark.name for mark in MARKS)}),"
    rf"\s+{SCORE}\s+to\s+{SCORE}\.\s+\S+\s+was\s+best\."
)
LINE_SCORE = re.compile(rf"Rookery:\s+{SCORE}")
COMMENTS = (Kind.COMMENT, Kind.LINE_COMMENT)


def comment(text: str) -> list[Token]:
    return [SPACE, Token(Kind.COMMENT, f"{{{text}}}"), SPACE]


def whole_comment(pattern: re.Pattern[str], token: Token) -> re.Match[str] | None:
    return pattern.fullmatch(token.text[1:-1].strip()) if token.kind is Kind.COMMENT else None


def is_own_line(token: Token) -> bool:
    """A line to which someone has added a note has become theirs."""
    bare = (Kind.SPACE, Kind.NUMBER)
    words = [part for part in token.parts[1:-1] if part.kind not in bare]
    return (
        bool(words)
        and bool(whole_comment(LINE_SCORE, words[-1]))
        and all(word.kind is Kind.MOVE for word in words[:-1])
    )


def is_like_own_eval(token: Token) -> bool:
    return bool(OWN_EVAL.fullmatch(token.text))


def without_own_eval(notes: list[Token]) -> list[Token]:
    """A run adds only one. Of two, either could be the user's, so both stay."""
    others = [note for note in notes if not is_like_own_eval(note)]
    return others if len(others) == len(notes) - 1 else notes


def without_own_verdict(notes: list[Token]) -> list[Token]:
    kept: list[Token] = []
    judged = False
    for token in notes:
        if verdict := whole_comment(VERDICT, token):
            judged = True
            if not verdict["view"]:
                mark = next(mark for mark in MARKS if mark.name == verdict["name"])
                kept = [note for note in kept if note.text not in (mark.symbol, mark.nag)]
        elif not (judged and is_own_line(token)):
            kept.append(token)
    return kept


def foreign_notes(game: Game) -> list[list[Token]]:
    """Each ply's notes, less those that an earlier run added."""
    notes = [ply.notes for ply in game.plies]
    for index in own_plies(game, KEPT_EVALS_TAG):
        notes[index] = without_own_eval(notes[index])
    for index in own_plies(game, KEPT_VERDICTS_TAG):
        notes[index] = without_own_verdict(notes[index])
    return notes


def kept_tags(foreign: list[list[Token]]) -> dict[str, str]:
    """The tags that stop a later run from taking any of these notes for ours."""
    evals = [any(map(is_like_own_eval, notes)) for notes in foreign]
    verdicts = [any(whole_comment(VERDICT, note) for note in notes) for notes in foreign]
    tags = {KEPT_EVALS_TAG: ply_ranges(evals), KEPT_VERDICTS_TAG: ply_ranges(verdicts)}
    return {name: plies for name, plies in tags.items() if plies}


def eval_comment(answer: Answer) -> list[Token]:
    if answer.score.mate == 0:
        return []
    return comment(f"[%eval {str(answer.score).removeprefix('+')},{answer.depth}]")


def better_line(slip: Slip) -> list[Token]:
    parts = [Token(Kind.OPEN, "(")]
    for move in numbered(slip.line, slip.board.ply()):
        parts += [Token(Kind.MOVE, move), SPACE]
    parts += [Token(Kind.COMMENT, f"{{Rookery: {slip.before}}}"), Token(Kind.CLOSE, ")")]
    return [SPACE, Token(Kind.VARIATION, "", parts=tuple(parts)), SPACE]


def begins_with(variation: Token, san: str) -> bool:
    first = next((part.text for part in variation.parts if part.kind is Kind.MOVE), "")
    return first.rstrip("+#") == san.rstrip("+#")


def index_of_first(notes: list[Token], *kinds: Kind) -> int:
    return next((index for index, note in enumerate(notes) if note.kind in kinds), len(notes))


def with_slip(notes: list[Token], slip: Slip) -> list[Token]:
    """The mark follows the move, the verdict its comments, and the line its variations."""
    marked = any(note.kind is Kind.GLYPH and MOVE_GLYPH.fullmatch(note.text) for note in notes)
    mark = [] if marked else [Token(Kind.GLYPH, slip.mark.symbol), SPACE]
    author = "Rookery's view" if marked else "Rookery"
    verdict = comment(
        f"{author}: {slip.mark.name}, {slip.before} to {slip.after}. {slip.line[0]} was best."
    )
    variations = [index for index, note in enumerate(notes) if note.parts]
    known = any(begins_with(notes[index], slip.line[0]) for index in variations)
    start, end = (variations[0], variations[-1] + 1) if variations else (len(notes), len(notes))
    line = [] if known else better_line(slip)
    return mark + notes[:start] + verdict + notes[start:end] + line + notes[end:]


def annotated(notes: list[Token], answer: Answer, slip: Slip | None) -> list[Token]:
    """A move's foreign notes, with ours added."""
    said = " ".join(note.text for note in notes if note.kind in COMMENTS)
    if "[%eval" not in said:
        place = index_of_first(notes, *COMMENTS, Kind.VARIATION)
        notes = notes[:place] + eval_comment(answer) + notes[place:]
    # Another program may have joined an earlier verdict to a comment that is not ours to change.
    return with_slip(notes, slip) if slip and not VERDICT.search(said) else notes

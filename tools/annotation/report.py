"""The HTML report: one file that loads nothing else, written game by game."""

import html
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import chess

from annotation.figures import diagram, graph, shared_definitions
from annotation.game import move_number
from annotation.judgement import MARKS, Review, Slip, numbered
from annotation.notes import COMMENTS, foreign_notes
from annotation.pipeline import Task
from annotation.records import Record
from annotation.tokens import Kind, Token
from common.text import readable

TURNING_POINTS = 4
DOCTYPE = "<!doctype html>"
TITLE = "<title>Rookery game report</title>"
TITLE_WITHIN = 1024  # bytes of the start
POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
COMMAND = re.compile(r"\[%[^\[\]]*\]")  # such as a clock
SIDE_TAGS = {chess.WHITE: "White", chess.BLACK: "Black"}
PLURALS = {"Inaccuracy": "inaccuracies", "Mistake": "mistakes", "Blunder": "blunders"}


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        start = file.read(TITLE_WITHIN)
        return start.startswith(DOCTYPE.encode()) and TITLE.encode() in start
    return False


def text(users: str) -> str:
    """Everything that comes from the games passes through here."""
    return html.escape(readable(users))


def tag(record: Record, name: str) -> str:
    """Empty where PGN has question marks for the unknown."""
    value = record.tag(name).replace(".??", "")
    return text(value) if value.strip("?- ") else ""


def player(record: Record, side: chess.Color) -> str:
    return tag(record, SIDE_TAGS[side]) or SIDE_TAGS[side]


def heading(number: int, task: Task) -> str:
    record = task.record
    facts = [tag(record, name) for name in ("Event", "Date")]
    if task.review:
        accuracy = task.review.accuracy
        figures = (f"{accuracy[side]:.0f}%" if side in accuracy else "-" for side in SIDE_TAGS)
        outcome = " &middot; ".join(figures)
    else:
        outcome = "broken" if task.fault else "no moves"
    return (
        f'<summary><span class="number">{number}</span> <span class="names">'
        f"<b><bdi>{player(record, chess.WHITE)}</bdi> &ndash; "
        f"<bdi>{player(record, chess.BLACK)}</bdi></b> "
        f"<small>{' &middot; '.join(filter(None, facts))}</small></span> "
        f'<span class="outcome"><b>{tag(record, "Result")}</b> '
        f'<small title="Accuracy">{outcome}</small></span></summary>'
    )


def scorecard(review: Review, side: chess.Color) -> str:
    record = review.game.record
    marks = Counter(slip.mark for slip in review.slips.values() if slip.board.turn == side)
    counts = " ".join(
        f'<span><b class="{mark.name.lower()}">{marks[mark]}</b>&nbsp;'
        f"{mark.name.lower() if marks[mark] == 1 else PLURALS[mark.name]}</span>"
        for mark in reversed(MARKS)
    )
    return (
        f'<div class="side {chess.COLOR_NAMES[side]}"><h3>{player(record, side)} '
        f"<small>{tag(record, SIDE_TAGS[side] + 'Elo')}</small></h3>"
        f"<p><strong>{review.accuracy[side]:.1f}%</strong> accuracy</p><p>{counts}</p></div>"
    )


def slip_name(slip: Slip) -> str:
    return f"{move_number(slip.board.ply())} {slip.board.san(slip.played)}{slip.mark.symbol}"


def turning_point(slip: Slip, anchor: str) -> str:
    before, after = (score.pov(slip.board.turn).chances() for score in (slip.before, slip.after))
    first, *rest = (move.replace(" ", "&nbsp;") for move in numbered(slip.line, slip.board.ply()))
    return (
        f'<figure id="{anchor}">{diagram(slip)}<figcaption>'
        f'<b class="{slip.mark.name.lower()}">{slip_name(slip)}</b> '
        f"<small>{slip.before} to {slip.after}</small><br>"
        f"{SIDE_TAGS[slip.board.turn]}'s chances fell from {before:.0f}% to {after:.0f}%. "
        f'Better: <b class="best">{first}</b> {" ".join(rest)}</figcaption></figure>'
    )


def remarks(notes: list[Token]) -> str:
    comments = (
        note.text[1 : -1 if note.kind is Kind.COMMENT else None]
        for note in notes
        if note.kind in COMMENTS
    )
    said = COMMAND.sub("", " ".join(comments)).strip()
    return f" <i>{text(said)}</i>" if said else ""


def move_list(review: Review, links: dict[int, str]) -> str:
    moves = []
    notes = foreign_notes(review.game)
    for index, ply in enumerate(review.game.plies):
        count = review.first_ply + index
        move = f"{move_number(count)}&nbsp;" if index == 0 or count % 2 == 0 else ""
        move += text(ply.word.text)
        attributes = f'title="{review.answers[index + 1].score}"'
        if slip := review.slips.get(index):
            move += slip.mark.symbol
            attributes += f' class="{slip.mark.name.lower()}"'
        if index in links:
            attributes += f' href="#{links[index]}"'
        moves.append(f"<a {attributes}>{move}</a>{remarks(notes[index])}")
    return f'<p class="moves">{" ".join(moves)}</p>'


def gravity(slip: Slip) -> tuple[float, float]:
    """A missed mate can be a blunder though it costs few chances."""
    return slip.mark.least_loss, slip.loss


def review_body(number: int, review: Review) -> str:
    slips = review.slips
    worst = sorted(slips, key=lambda index: gravity(slips[index]), reverse=True)[:TURNING_POINTS]
    links = {index: f"game-{number}-ply-{index + 1}" for index in sorted(worst)}
    labels = {
        index: f"{slip_name(slip)} {slip.before} to {slip.after}; {slip.line[0]} was best"
        for index, slip in slips.items()
    }
    sides = "".join(scorecard(review, side) for side in SIDE_TAGS if side in review.accuracy)
    points = "".join(turning_point(slips[index], anchor) for index, anchor in links.items())
    return (
        f'<div class="sides">{sides}</div>{graph(review, labels, links)}'
        + (f'<h2>Turning points</h2><div class="points">{points}</div>' if points else "")
        + f"<h2>Moves</h2>{move_list(review, links)}"
    )


def body(number: int, task: Task) -> str:
    if task.review:
        return review_body(number, task.review)
    if task.fault:
        place = f"{text(Path(task.record.source).name)}, line {task.fault.line}"
        return f"<p>Not analysed. {place}: {text(str(task.fault))}.</p>"
    return "<p>This game has no moves.</p>"


class Report:
    def __init__(self, write: Callable[[bytes], None], limits: str) -> None:
        self.write = write
        self.limits = limits
        self.games = 0

    def begin(self) -> None:
        self.write(
            f'{DOCTYPE}\n<html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"{TITLE}<style>{asset('report.css')}</style></head>"
            f"<body>{shared_definitions()}<header><h1>Rookery game report</h1>"
            '<input type="search" placeholder="Find a player, event or result" '
            'aria-label="Find games" hidden></header><main>\n'.encode()
        )

    def add(self, task: Task) -> None:
        self.games += 1
        is_first = self.games == 1
        content = f"<section>{body(self.games, task)}</section>"
        if is_first:
            self.begin()
        else:
            # A browser with scripts keeps this as mere text until the game is opened, so that
            # thousands load quickly. One without scripts shows it all the same.
            content = f"<noscript>{content}</noscript>"
        self.write(
            f'<details id="game-{self.games}"{" open" * is_first}>'
            f"{heading(self.games, task)}{content}</details>\n".encode()
        )

    def finish(self, summary: str) -> None:
        self.write(
            f"</main><footer>{summary} ({self.limits}). Scores are from White's side. Red arrows "
            "show the move played, green ones the better move. Pieces by Colin M.L. Burnett."
            f"</footer><script>{asset('report.js')}</script></body></html>\n".encode()
        )

"""The HTML report: one file that loads nothing else, written game by game.

Each game and player is a block of JSON, which the scripts in page/ read only when it is opened.
They put the users' words into the page as text, never as markup.
"""

import re
from collections.abc import Callable
from pathlib import Path

import chess
import chess.svg

from rookery.annotation.engine import Answer, engine_move
from rookery.annotation.figures import GameFigures, LineFigures, MoveFigures
from rookery.annotation.json_output import compact
from rookery.annotation.judgement import MARKS, Review, Slip, mark_for
from rookery.annotation.names import SIDE_TAGS, known_tag, name_key, sides_of
from rookery.annotation.pipeline import Task
from rookery.annotation.players import Data, Player
from rookery.annotation.records import Record

DOCTYPE = "<!doctype html>"
TITLE = "<title>Rookery game report</title>"
SIGNATURE = re.compile(f"{DOCTYPE}.*{TITLE}".encode(), re.DOTALL)
POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
SCRIPTS = ("elements.js", "board.js", "graph.js", "practice.js", "game.js", "players.js", "main.js")
OUTCOMES = {"1-0": ("lost", "won"), "0-1": ("won", "lost"), "1/2-1/2": ("drawn", "drawn")}


def asset(name: str) -> str:
    return (Path(__file__).with_name("page") / name).read_text(encoding="utf-8")


def block(name: str, data: object) -> bytes:
    """Without a "<", nothing in the data can end the element."""
    text = compact(data).replace("<", "\\u003c")
    return f'<script type="application/json" id="data-{name}">{text}</script>\n'.encode()


def line_data(line: LineFigures) -> Data:
    san, uci = " ".join(line["san"]), " ".join(line["uci"])
    return {"score": line["score"]["text"], "san": san, "uci": uci}


def chances_text(move: MoveFigures, played: LineFigures) -> str:
    before, after = (line["score"]["chances"] for line in (move["lines"][0], played))
    if move["side"] == "black":
        before, after = 100 - before, 100 - after
    if round(before) <= round(after):
        return ""
    return f"{move['side'].title()}'s chances fall from {before:.0f}% to {after:.0f}%."


def move_data(move: MoveFigures) -> Data:
    data: Data = {
        "san": move["san"],
        "uci": move["uci"],
        "score": move["score"]["text"],
        "chances": move["score"]["chances"],
        "lines": list(map(line_data, move["lines"])),
    }
    if mistake := move["mistake"]:
        data |= {
            "mark": mistake["mark"],
            "fall": chances_text(move, mistake["refutation"]),
            "text": " ".join(each["text"] for each in mistake["consequences"]),
            "refutation": line_data(mistake["refutation"]),
        }
    if move["only_move"]:
        data["mark"] = "!"
    if move["clock"] is not None:
        data["clock"] = move["clock"]
    if move["comment"]:
        data["comment"] = move["comment"]
    return data


def tries_data(slip: Slip, answer: Answer) -> Data:
    """Each legal move's mark, score and reply. The deep pass overrules the quick one."""
    board, side = slip.board, slip.board.turn
    known = {pv[0]: (score, pv[1:2]) for score, pv in answer.choices()}
    ceiling = answer.choices()[-1].score  # for the moves that the deep pass ranked lower
    known[board.uci(slip.played, chess960=True)] = slip.after, slip.refutation[:1]
    data = {}
    for quick, (uci, *quick_reply) in answer.tries:
        capped = min(quick, ceiling, key=lambda score: score.pov(side).chances())
        score, reply = known.get(uci, (capped, quick_reply))
        mark = mark_for(slip.before.pov(side), score.pov(side))
        data[board.uci(engine_move(board, uci))] = [mark.symbol if mark else "", str(score), *reply]
    return data


def side_line_mistakes(figures: GameFigures) -> list[Data]:
    return [
        move_data(move) | {"fen": move["fen"], "ply": move["ply"]}
        for variation in figures["variations"]
        for move in variation["moves"]
        if move["mistake"]
    ]


def game_data(review: Review, figures: GameFigures) -> Data:
    moves = list(map(move_data, figures["moves"]))
    for index, slip in review.main.slips.items():
        if review.main.answers[index].tries:
            moves[index]["tries"] = tries_data(slip, review.main.answers[index])
    start = review.main.answers[0].score
    return {
        "fen": figures["moves"][0]["fen"],
        "ply": figures["moves"][0]["ply"],
        "start": {"score": str(start), "chances": round(start.chances(), 1)},
        "moves": moves,
        "sideLines": side_line_mistakes(figures),
    }


def opening_of(record: Record) -> str:
    """Without the variation, or a player would seldom have two games in one opening."""
    name = known_tag(record, "Opening").partition(":")[0].strip()
    return " ".join(filter(None, (known_tag(record, "ECO"), name)))


def result_of(task: Task) -> str:
    written = task.played[0].tail[:1] if task.played else []
    result = known_tag(task.record, "Result") or "".join(token.text for token in written)
    return result.replace("½", "1/2").replace("\u2013", "-")


def side_entry(record: Record, figures: GameFigures, side: chess.Color) -> Data:
    colour = chess.COLOR_NAMES[side]
    moves = (move for move in figures["moves"] if move["side"] == colour)
    marks = [move["mistake"]["mark"] for move in moves if move["mistake"]]
    return {
        "name": known_tag(record, SIDE_TAGS[side]) or SIDE_TAGS[side],
        "elo": known_tag(record, SIDE_TAGS[side] + "Elo"),
        "accuracy": figures["accuracy"].get(colour),
        "marks": [marks.count(mark.symbol) for mark in MARKS],
    }


def why_not_analysed(task: Task, figures: GameFigures) -> str | None:
    if task.fault:
        place = f"{Path(figures['file']).name}, line {task.fault.line}"
        return f"Not analysed. {place}: {task.fault}."
    return None if task.review else "This game has no moves."


class Report:
    def __init__(self, write: Callable[[bytes], None], limits: str, player: str | None) -> None:
        self.write = write
        self.limits = limits
        self.player = player
        self.games: list[Data] = []
        self.players: dict[str, tuple[int, Player]] = {}  # each with its number, by name_key

    def begin(self) -> None:
        pieces = "".join(f'<g id="{letter}">{art}</g>' for letter, art in chess.svg.PIECES.items())
        self.write(
            f'{DOCTYPE}\n<html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"{TITLE}<style>{asset('report.css')}</style></head><body>"
            f'<svg id="pieces" aria-hidden="true"><defs>{pieces}</defs></svg>'
            "<noscript>This report needs JavaScript. Open it in a browser.</noscript>\n".encode()
        )

    def credit(self, task: Task, figures: GameFigures, side: chess.Color) -> int | None:
        """Adds the game to the page of the side's player, and returns that player's number."""
        name, colour = known_tag(task.record, SIDE_TAGS[side]), chess.COLOR_NAMES[side]
        if not name or colour not in figures["accuracy"]:
            return None
        newcomer = len(self.players) + 1, Player(name)
        number, player = self.players.setdefault(name_key(name), newcomer)
        if outcomes := OUTCOMES.get(result_of(task)):
            player.results[outcomes[side]] += 1
        opening = opening_of(task.record)
        for index, move in enumerate(figures["moves"]):
            if move["side"] == colour:
                player.add_move(len(self.games), index, move, opening)
        return number

    def add(self, task: Task, figures: GameFigures) -> None:
        if not self.games:
            self.begin()
        record = task.record
        entry: Data = {name: known_tag(record, name) for name in ("event", "date")}
        entry |= {"result": result_of(task), "note": why_not_analysed(task, figures)}
        entry["opening"] = f"{known_tag(record, 'ECO')} {known_tag(record, 'Opening')}".strip()
        self.games.append(entry)
        for side in SIDE_TAGS:
            is_wanted = side in sides_of(record, self.player)
            number = self.credit(task, figures, side) if is_wanted else None
            entry[chess.COLOR_NAMES[side]] = side_entry(record, figures, side) | {"player": number}
        if task.review:
            self.write(block(f"game-{len(self.games)}", game_data(task.review, figures)))

    def finish(self, summary: str) -> None:
        for number, player in self.players.values():
            self.write(block(f"player-{number}", player.page()))
        index = {
            "summary": f"{summary} ({self.limits})",
            "games": self.games,
            "players": [player.total.row(player.name) for _, player in self.players.values()],
            "isAboutOnePlayer": bool(self.player and self.players),
        }
        script = '"use strict";\n' + "".join(map(asset, SCRIPTS))
        self.write(block("index", index) + f"<script>{script}</script></body></html>\n".encode())

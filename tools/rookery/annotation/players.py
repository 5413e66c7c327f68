"""Sums up each player's games for the report."""

import heapq
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, get_args

from rookery.annotation.figures import MoveFigures, Phase
from rookery.annotation.judgement import MARKS, accuracy_from

SHOWN = 6  # of the recurring mistakes, and of the costliest
CLOCK_BOUNDS = (10, 30, 60, 180, 600, 1800)  # in seconds
CLOCK_NAMES = (
    "Under 10 s",
    "10 to 30 s",
    "30 to 60 s",
    "1 to 3 min",
    "3 to 10 min",
    "10 to 30 min",
    "Over 30 min",
)

Data = dict[str, Any]


@dataclass
class Tally:
    games: int = 0
    last_game: int = 0
    moves: int = 0
    squared_loss: float = 0
    marks: Counter[str] = field(default_factory=Counter)

    def add(self, game: int, move: MoveFigures, loss: float) -> None:
        self.games += game != self.last_game
        self.last_game = game
        self.moves += 1
        self.squared_loss += loss * loss
        if move["mistake"]:
            self.marks[move["mistake"]["mark"]] += 1

    def row(self, name: str) -> Data:
        return {
            "name": name,
            "games": self.games,
            "moves": self.moves,
            "accuracy": round(accuracy_from(self.squared_loss / self.moves), 1),
            "marks": [self.marks[mark.symbol] for mark in MARKS],
        }


@dataclass
class Habit:
    """One bad move in one position, and the games where it was played."""

    example: Data
    loss: float = 0
    places: list[tuple[int, int]] = field(default_factory=list)  # the game and the ply in it

    def card(self) -> Data:
        return self.example | {"loss": round(self.loss), "places": self.places}


class Player:
    def __init__(self, name: str) -> None:
        self.name = name
        self.total = Tally()
        self.results: Counter[str] = Counter()
        self.groups: defaultdict[str, defaultdict[str, Tally]] = defaultdict(
            lambda: defaultdict(Tally)
        )
        self.habits: dict[tuple[str, str], Habit] = {}
        self.kinds: Counter[str] = Counter()

    def add_move(self, game: int, index: int, move: MoveFigures, opening: str) -> None:
        if (loss := move["loss"]) is None:
            return
        names = {"phase": move["phase"], "colour": move["side"], "opening": opening}
        if move["clock"] is not None:
            names["clock"] = CLOCK_NAMES[bisect(CLOCK_BOUNDS, move["clock"])]
        self.total.add(game, move, loss)
        for group, name in names.items():
            if name:
                self.groups[group][name].add(game, move, loss)
        if mistake := move["mistake"]:
            self.kinds.update(each["kind"] for each in mistake["consequences"])
            example = {
                "fen": move["fen"],
                "ply": move["ply"],
                "san": move["san"],
                "uci": move["uci"],
                "mark": mistake["mark"],
                "text": " ".join(each["text"] for each in mistake["consequences"]),
                "best": {"san": move["lines"][0]["san"][0], "uci": move["lines"][0]["uci"][0]},
            }
            key = move["fen"].rsplit(maxsplit=2)[0], move["uci"]
            habit = self.habits.setdefault(key, Habit(example))
            habit.loss += loss
            habit.places.append((game, index + 1))

    def rows(self, group: str, order: tuple[str, ...]) -> list[Data]:
        tallies = self.groups[group]
        return [tallies[name].row(name) for name in order if name in tallies]

    def costliest(self, recurring: bool) -> list[Data]:
        habits = (each for each in self.habits.values() if (len(each.places) > 1) == recurring)
        return [each.card() for each in heapq.nlargest(SHOWN, habits, key=lambda each: each.loss)]

    def page(self) -> Data:
        openings = self.groups["opening"]
        commonest = sorted(openings, key=lambda name: (-openings[name].games, name))
        return {
            "results": [self.results[name] for name in ("won", "drawn", "lost")],
            "phase": self.rows("phase", get_args(Phase)),
            "colour": self.rows("colour", ("white", "black")),
            "clock": self.rows("clock", CLOCK_NAMES[::-1]),
            "opening": self.rows("opening", tuple(commonest)),
            "kinds": self.kinds.most_common(),
            "recurring": self.costliest(recurring=True),
            "costliest": self.costliest(recurring=False),
        }

"""Streams games through the engine.

One thread reads and asks for the first pass. Each game then has a thread of its own for the further
passes, which mostly waits, so that the engines always have the positions of many games to work on.
"""

import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, Queue

from rookery.annotation.checkpoint import Checkpoint
from rookery.annotation.engine import Answer
from rookery.annotation.game import BrokenGameError, Game, parse_game
from rookery.annotation.judgement import Review, review_game
from rookery.annotation.lines import Tree, play_through
from rookery.annotation.names import sides_of
from rookery.annotation.notes import foreign_notes
from rookery.annotation.own_tags import check_version
from rookery.annotation.passes import add_tries, deepen
from rookery.annotation.records import Record, read_records
from rookery.annotation.searcher import Searchers
from rookery.annotation.settings import Pass

# Enough to keep several GPU launches full, and the bound on memory.
GAMES_IN_FLIGHT = 500
# A game counts once more for each of these in its text, so that few huge ones are held at once.
LARGE_GAME_SIZE = 2**14


@dataclass
class Task:
    record: Record
    played: tuple[Game, Tree] | None = None
    fault: BrokenGameError | None = None
    review: Review | None = None
    answers: list[Answer] = field(default_factory=list)  # one for each request
    is_resumed: bool = False  # its answers come from the checkpoint
    done: Future[None] = field(default_factory=Future)

    def requests(self) -> list[str]:
        return self.played[1].requests() if self.played else []


class TaskQueue(Queue[Task | Exception | None]):
    """Its size is the weight of its games, not their number."""

    def __init__(self) -> None:
        super().__init__(GAMES_IN_FLIGHT)
        self.weight = 0

    @staticmethod
    def weight_of(item: Task | Exception | None) -> int:
        return 1 + (item.record.size // LARGE_GAME_SIZE if isinstance(item, Task) else 0)

    def _qsize(self) -> int:
        return self.weight

    def _put(self, item: Task | Exception | None) -> None:
        self.weight += self.weight_of(item)
        super()._put(item)

    def _get(self) -> Task | Exception | None:
        item = super()._get()
        self.weight -= self.weight_of(item)
        return item


def chosen_records(paths: list[str], player: str | None) -> Iterator[Record]:
    for path in paths:
        yield from (record for record in read_records(path) if sides_of(record, player))


def prepare(record: Record, variations: bool = False) -> Task:
    try:
        check_version(record)
        game = parse_game(record)
        if not game.plies:
            return Task(record)
        return Task(record, (game, play_through(game, foreign_notes(game) if variations else None)))
    except BrokenGameError as fault:
        return Task(record, fault=fault)


@dataclass
class Analysis:
    searchers: Searchers
    checkpoint: Checkpoint
    variations: bool = False
    tries: bool = False  # whether to judge the moves that a reader of the report may try

    def examine(self, task: Task, game: Game, tree: Tree, first: Iterator[Answer]) -> None:
        answers = [list(islice(first, len(line.positions))) for line in tree.lines]
        if error := next((each.error for line in answers for each in line if each.error), None):
            task.fault = BrokenGameError(task.record.first_line(), f"the engine says: {error}")
            return
        if not task.is_resumed:
            deepen(tree.lines, answers, self.searchers)
        if self.tries:
            add_tries(tree.lines[0], answers[0], self.searchers)
        task.answers = [answer for line in answers for answer in line]
        task.review = review_game(game, tree.lines, answers)

    def complete(self, task: Task, game: Game, tree: Tree, first: Iterator[Answer]) -> None:
        try:
            self.examine(task, game, tree, first)
            task.done.set_result(None)
        except Exception as error:
            task.done.set_exception(error)

    def begin(self, task: Task) -> None:
        if not task.played:
            task.done.set_result(None)
            return
        game, tree = task.played
        if recalled := self.checkpoint.recall(task.requests()):
            first, task.is_resumed = iter(recalled), True
        else:
            positions = (position for line in tree.lines for position in line.positions)
            first = self.searchers[Pass.FIRST].ask(positions)
        threading.Thread(target=self.complete, args=(task, game, tree, first), daemon=True).start()

    def feed(self, records: Iterable[Record], tasks: TaskQueue) -> None:
        ending = None
        try:
            for record in records:
                task = prepare(record, self.variations)
                self.begin(task)
                tasks.put(task)
        except Exception as error:
            ending = error
        self.searchers[Pass.FIRST].ask_no_more()
        tasks.put(ending)

    def tasks(self, records: Iterable[Record]) -> Generator[Task]:
        """Each record in order, with its review, its fault, or neither if it has no moves."""
        tasks = TaskQueue()
        threading.Thread(target=self.feed, args=(records, tasks), daemon=True).start()
        try:
            while task := tasks.get():
                if isinstance(task, Exception):
                    raise task
                task.done.result()
                yield task
            self.searchers.finish()
        finally:
            self.searchers.stop()
            with suppress(Empty):  # or the feeding thread would wait for room for ever
                while True:
                    tasks.get_nowait()

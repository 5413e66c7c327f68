"""Streams games through the engine: a thread reads and asks while the caller takes reviews."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from queue import Queue

from annotation.checkpoint import Checkpoint
from annotation.engine import Answer, Engine
from annotation.game import BrokenGameError, Game, parse_game
from annotation.judgement import Review, review_game
from annotation.mainline import Mainline, play_through
from annotation.own_tags import check_version
from annotation.records import Record

# Enough to keep several GPU launches full, and the bound on memory.
GAMES_IN_FLIGHT = 500
# A game counts once more for each of these in its text, so that few huge ones are held at once.
LARGE_GAME_SIZE = 2**14
# Games share their openings and little else.
SHARED_PLIES = 20
MAX_SHARED_POSITIONS = 20_000


@dataclass
class Slot:
    """Where a position's answer will be, for all the games that reach it."""

    answer: Answer | None = None


@dataclass
class Task:
    record: Record
    played: tuple[Game, Mainline] | None = None
    slots: list[Slot] = field(default_factory=list)
    fault: BrokenGameError | None = None
    review: Review | None = None
    is_resumed: bool = False  # its answers come from the checkpoint

    def requests(self) -> list[str]:
        return self.played[1].requests if self.played else []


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


def prepare(record: Record) -> Task:
    try:
        check_version(record)
        game = parse_game(record)
        return Task(record, (game, play_through(game)) if game.plies else None)
    except BrokenGameError as fault:
        return Task(record, fault=fault)


def assign_slots(task: Task, shared: dict[str, Slot]) -> list[str]:
    """Returns the requests that have not been asked before."""
    if len(shared) > MAX_SHARED_POSITIONS:
        shared.clear()
    new = []
    for index, request in enumerate(task.requests()):
        slot = shared.get(request)
        if not slot:
            slot = Slot()
            new.append(request)
            if index < SHARED_PLIES:
                shared[request] = slot
        task.slots.append(slot)
    return new


def resume(task: Task, checkpoint: Checkpoint) -> bool:
    if answers := checkpoint.recall(task.requests()):
        task.slots = [Slot(answer) for answer in answers]
        task.is_resumed = True
    return task.is_resumed


def feed(
    records: Iterable[Record], engine: Engine, checkpoint: Checkpoint, tasks: TaskQueue
) -> None:
    shared: dict[str, Slot] = {}
    ending = None
    try:
        for record in records:
            task = prepare(record)
            requests = [] if resume(task, checkpoint) else assign_slots(task, shared)
            tasks.put(task)  # first, or a long game could fill both pipes with nobody reading
            engine.ask(requests)
    except Exception as error:
        ending = error
    engine.ask_no_more()
    tasks.put(ending)


def complete(task: Task, engine: Engine) -> None:
    if not task.played:
        return
    answers = []
    for slot in task.slots:
        # Answers come in the order of asking, so the next one belongs to the first empty slot.
        slot.answer = slot.answer or engine.next_answer()
        answers.append(slot.answer)
    if error := next((answer.error for answer in answers if answer.error), None):
        task.fault = BrokenGameError(task.record.first_line(), f"the engine says: {error}")
    else:
        task.review = review_game(*task.played, answers)


def analyse(records: Iterable[Record], engine: Engine, checkpoint: Checkpoint) -> Iterator[Task]:
    """Each record in order, with its review, its fault, or neither if it has no moves."""
    tasks = TaskQueue()
    threading.Thread(target=feed, args=(records, engine, checkpoint, tasks), daemon=True).start()
    while task := tasks.get():
        if isinstance(task, Exception):
            raise task
        complete(task, engine)
        yield task

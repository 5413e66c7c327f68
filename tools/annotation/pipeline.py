"""Streams games through the engine: a thread reads and asks while the caller takes reviews."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from queue import Queue

from annotation.engine import Answer, Engine
from annotation.game import BrokenGameError, Game, parse_game
from annotation.judgement import Review, review_game
from annotation.mainline import Mainline, play_through
from annotation.records import Record

# Enough to keep several GPU launches full, and the bound on memory.
GAMES_IN_FLIGHT = 500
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


def prepare(record: Record) -> Task:
    try:
        game = parse_game(record)
        return Task(record, (game, play_through(game)) if game.plies else None)
    except BrokenGameError as fault:
        return Task(record, fault=fault)


def assign_slots(task: Task, shared: dict[str, Slot]) -> list[str]:
    """Returns the questions that have not been asked before."""
    if len(shared) > MAX_SHARED_POSITIONS:
        shared.clear()
    new = []
    for index, question in enumerate(task.played[1].questions if task.played else []):
        slot = shared.get(question)
        if not slot:
            slot = Slot()
            new.append(question)
            if index < SHARED_PLIES:
                shared[question] = slot
        task.slots.append(slot)
    return new


def feed(records: Iterable[Record], engine: Engine, tasks: Queue[Task | Exception | None]) -> None:
    shared: dict[str, Slot] = {}
    ending = None
    try:
        for record in records:
            task = prepare(record)
            questions = assign_slots(task, shared)
            tasks.put(task)  # first, or a long game could fill both pipes with nobody reading
            engine.ask(questions)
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


def analyse(records: Iterable[Record], engine: Engine) -> Iterator[Task]:
    """Each record in order, with its review, its fault, or neither if it has no moves."""
    tasks: Queue[Task | Exception | None] = Queue(GAMES_IN_FLIGHT)
    threading.Thread(target=feed, args=(records, engine, tasks), daemon=True).start()
    while task := tasks.get():
        if isinstance(task, Exception):
            raise task
        complete(task, engine)
        yield task

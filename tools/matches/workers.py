"""Plays games side by side.

Each worker is a process with one instance of each engine. Threads would share Python's lock,
and charge one game's bookkeeping to another game's clock.
"""

import multiprocessing
import multiprocessing.connection
import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import chess

from matches.adjudication import Ending
from matches.engine import POLL_SECONDS, CrashError, Engine, Reply, SilenceError, StoppedError
from matches.game import Game
from matches.pgn import game_as_pgn
from matches.settings import Player, Rules
from matches.turns import taking_turn
from rookery.files import InputError

PROCESSES = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Match:
    players: tuple[Player, Player]
    rules: Rules
    openings: list[str]
    games: int
    concurrency: int
    turns: Path


@dataclass(frozen=True)
class FinishedGame:
    number: int  # from 0; games 2n and 2n + 1 are a pair
    ending: Ending
    half_points: int  # the first engine's
    replies: tuple[list[Reply], ...]  # by engine
    illegal_pvs: tuple[list[str], ...]  # by engine
    messages: list[str]
    pgn: str


class Coordinator:
    """What the workers share."""

    def __init__(self, workers: int, turns: Path) -> None:
        self._parent = os.getpid()
        self._stop = PROCESSES.RawValue("b", 0)
        self._starting = PROCESSES.Value("q", workers)
        self._all_started = PROCESSES.Event()
        self._next_game = PROCESSES.Value("q", 0)
        self._turns = turns

    def stop(self) -> None:
        self._stop.value = 1

    def stopped(self) -> bool:
        return bool(self._stop.value) or os.getppid() != self._parent

    def wait_for_all(self) -> None:
        """Keeps the load of starting engines off the first games' clocks."""
        with self._starting.get_lock():
            self._starting.value -= 1
            if self._starting.value == 0:
                self._all_started.set()
        while not self._all_started.wait(POLL_SECONDS):
            if self.stopped():
                raise StoppedError

    def wait_for_stop(self) -> None:
        """Keeps the load of closing engines off the last games' clocks."""
        while not self.stopped():
            time.sleep(POLL_SECONDS)

    def take_game(self) -> int:
        with self._next_game.get_lock():
            number: int = self._next_game.value
            self._next_game.value += 1
        return number

    def turn(self, player: Player) -> AbstractContextManager[object]:
        return self._exclusive_turn() if player.exclusive else nullcontext()

    @contextmanager
    def _exclusive_turn(self) -> Iterator[None]:
        with taking_turn(self._turns):
            if self.stopped():
                raise StoppedError
            yield


def play_game(match: Match, engines: list[Engine], number: int, hub: Coordinator) -> FinishedGame:
    pair, second_game = divmod(number, 2)
    first_color = chess.BLACK if second_game else chess.WHITE
    white, black = reversed(engines) if second_game else engines
    game = Game(match.openings[pair % len(match.openings)], white, black, match.rules, hub.turn)
    ending = game.play()
    sides = (game.sides[first_color], game.sides[not first_color])
    return FinishedGame(
        number=number,
        ending=ending,
        half_points=1 if ending.winner is None else 2 * (ending.winner == first_color),
        replies=tuple(side.replies for side in sides),
        illegal_pvs=tuple(side.illegal_pvs for side in sides),
        messages=[f"{each.player.name}: {text}" for each in engines for text in each.messages],
        pgn=game_as_pgn(game, ending, f"{pair + 1}.{second_game + 1}"),
    )


def start_engine(engine: Engine) -> None:
    try:
        engine.start()
    except (CrashError, SilenceError, OSError) as error:
        raise InputError(f"{engine.player.name} did not start: {error}") from error


def work(match: Match, hub: Coordinator, results: Connection) -> None:
    engines = [Engine(player, match.rules, hub.stopped) for player in match.players]
    with ExitStack() as stack:
        try:
            for engine in engines:
                start_engine(stack.enter_context(closing(engine)))
            hub.wait_for_all()
            while (number := hub.take_game()) < match.games:
                results.send(play_game(match, engines, number, hub))
            hub.wait_for_stop()
        except StoppedError:
            pass
        except (InputError, OSError) as error:
            results.send(str(error))


def play_games(
    match: Match, should_stop: Callable[[], bool]
) -> Generator[FinishedGame, None, None]:
    """Yields games as they end. Those still running when `should_stop` holds are dropped."""
    count = min(match.concurrency, match.games)
    hub = Coordinator(count, match.turns)
    workers = {}
    for _ in range(count):
        receiver, sender = PROCESSES.Pipe(duplex=False)
        workers[receiver] = PROCESSES.Process(target=work, args=(match, hub, sender))
        workers[receiver].start()
        sender.close()
    try:
        yield from collect(list(workers), match.games, should_stop)
    finally:
        hub.stop()
        for receiver, worker in workers.items():
            drain(receiver)
            worker.join()


def collect(
    receivers: list[Connection], games: int, should_stop: Callable[[], bool]
) -> Iterator[FinishedGame]:
    while games and not should_stop():
        ready = multiprocessing.connection.wait(receivers, POLL_SECONDS)
        if ready:
            try:
                result = next(each for each in receivers if each in ready).recv()
            except EOFError:
                result = "a worker process ended unexpectedly"
            if isinstance(result, str):
                raise InputError(result)
            games -= 1
            yield result


def drain(receiver: Connection) -> None:
    """Lets a worker finish a write that nobody waits for any more."""
    with receiver, suppress(EOFError):
        while True:
            receiver.recv_bytes()

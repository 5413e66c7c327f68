"""A whole run: the inputs, the engine, the outputs, and what can go wrong with each."""

import argparse
import errno
import gc
import os
import signal
import stat
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from rookery.annotation.checkpoint import Checkpoint, checkpoint_path
from rookery.annotation.conflicts import side_outputs
from rookery.annotation.console import Console
from rookery.annotation.destination import OutputError
from rookery.annotation.game import move_number
from rookery.annotation.names import sides_of
from rookery.annotation.options import parse_options, settings_of
from rookery.annotation.outputs import Outputs
from rookery.annotation.pipeline import Analysis, Task, chosen_records
from rookery.annotation.searcher import searchers_for
from rookery.annotation.sources import STANDARD_INPUT
from rookery.files import InputError
from rookery.process import EngineError, find_engine

EXIT_REJECTED = 1
EXIT_BY_SIGNAL = 128
# The games in flight are many small objects and no cycles, which the collector would scan in vain.
OBJECTS_PER_COLLECTION = 200_000
ANNOTATED, EMPTY, BROKEN = "annotated", "without moves", "broken"


class StoppedError(BaseException):
    """Its argument is the signal."""


def stop(number: int, _frame: object) -> None:
    raise StoppedError(number)


def check_inputs(paths: list[str]) -> None:
    """A misspelt name should not come to light after the first file's hour of analysis."""
    for path in paths:
        if path != STANDARD_INPUT and stat.S_ISDIR(os.stat(path).st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), path)


def summary(tally: Counter[str]) -> str:
    games = "game" if tally[ANNOTATED] == 1 else "games"
    others = "".join(f", {tally[kind]} {kind}" for kind in (EMPTY, BROKEN) if tally[kind])
    return f"{tally[ANNOTATED]} {games} {ANNOTATED}{others}"


def account_for(task: Task, tally: Counter[str], console: Console) -> None:
    if task.fault:
        place = f"{task.record.source}:{task.fault.line}"
        console.say(f"{place}: {task.fault}; the game is passed through unchanged")
    for fault in task.played[1].faults if task.played else ():
        console.say(f"{task.record.source}:{fault.line}: {fault}; the side line ends there")
    if task.record.is_game():
        tally[BROKEN if task.fault else ANNOTATED if task.review else EMPTY] += 1
    console.progress(summary(tally))


def list_unsound_moves(task: Task, player: str | None, console: Console) -> None:
    if not task.review:
        return
    sides = sides_of(task.record, player)
    for review in (task.review.main, *task.review.side_lines):
        for index, slip in review.slips.items():
            if slip.board.turn in sides:
                move = f"{move_number(slip.board.ply())} {slip.board.san(slip.played)}"
                console.forward(
                    f"{task.record.source}:{review.line.file_lines[index]}: "
                    f"{move}{slip.mark.symbol} {slip.before} to {slip.after}; "
                    f"{slip.line[0]} was best"
                )


def annotate(
    options: argparse.Namespace, program: str, checkpoint: Checkpoint, console: Console
) -> Counter[str]:
    settings = settings_of(options)
    tally: Counter[str] = Counter()
    searchers = searchers_for(program, settings, console.forward)
    analysis = Analysis(searchers, checkpoint, settings.variations, tries=bool(options.html))
    with ExitStack() as stack:
        outputs = Outputs(options, settings, checkpoint, stack)
        console.progress("analysing")
        records = chosen_records(options.games, settings.player)
        for task in stack.enter_context(closing(analysis.tasks(records))):
            outputs.add(task)
            if settings.variations:
                list_unsound_moves(task, settings.player, console)
            account_for(task, tally, console)
        if not tally:
            whose = f" of {settings.player}" if settings.player else ""
            raise InputError(f"there are no games{whose} in {', '.join(options.games)}")
        outputs.finish(summary(tally))
    return tally


def run(options: argparse.Namespace, program: str, checkpoint: Checkpoint, console: Console) -> int:
    started = time.monotonic()
    check_inputs(options.games)
    checkpoint.load()
    if checkpoint.has_games:
        console.say(f"going on from {checkpoint.path}")
    # The PGN is on screen, where a line of progress would be drawn into it.
    console.live &= bool(options.output) or not os.isatty(1)
    tally = annotate(options, program, checkpoint, console)
    checkpoint.remove()
    console.say(f"{summary(tally)} in {time.monotonic() - started:.1f} s")
    return EXIT_REJECTED if tally[BROKEN] else 0


def main(engine_folder: Path) -> int:
    options = parse_options()
    console = Console()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    path = checkpoint_path(options.output, *side_outputs(options).values())
    checkpoint = Checkpoint(path, settings_of(options).search_text())
    status = EXIT_REJECTED
    try:
        program = find_engine(options.engine, engine_folder)
        if options.version:
            return subprocess.call([program, "--version"])
        return run(options, program, checkpoint, console)
    except StoppedError as stopped:
        message, status = "interrupted", EXIT_BY_SIGNAL + stopped.args[0]
    except EngineError as error:
        message, status = str(error), error.status
    except (InputError, OutputError) as error:
        message = str(error)
    except MemoryError:
        message = "out of memory"
    except OSError as error:
        message = f"cannot read {error.filename or 'the games'}: {error.strerror}"
    if options.output and options.output.is_file():
        message += f"; {options.output} is left as it was"
    console.say(message)
    if checkpoint.has_games:
        console.say(
            f"the finished games are in {checkpoint.path}; the same command goes on from there"
        )
    return status

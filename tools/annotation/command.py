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
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from annotation.checkpoint import Checkpoint, checkpoint_path
from annotation.console import Console
from annotation.destination import OutputError, destination
from annotation.engine import EXIT_SECONDS, Engine, EngineError, find_engine
from annotation.options import engine_flags, limits_text, parse_options, search_settings
from annotation.pgn_output import PgnOutput, annotated_text
from annotation.pipeline import Task, analyse
from annotation.records import STANDARD_INPUT, Record, read_records
from annotation.report import Report
from common.files import InputError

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


def all_records(paths: list[str]) -> Iterator[Record]:
    for path in paths:
        yield from read_records(path)


def summary(tally: Counter[str]) -> str:
    games = "game" if tally[ANNOTATED] == 1 else "games"
    others = "".join(f", {tally[kind]} {kind}" for kind in (EMPTY, BROKEN) if tally[kind])
    return f"{tally[ANNOTATED]} {games} {ANNOTATED}{others}"


def account_for(task: Task, tally: Counter[str], console: Console) -> None:
    if task.fault:
        place = f"{task.record.source}:{task.fault.line}"
        console.say(f"{place}: {task.fault}; the game is passed through unchanged")
    if task.record.is_game():
        tally[BROKEN if task.fault else ANNOTATED if task.review else EMPTY] += 1
    console.progress(summary(tally))


def write_game(task: Task, limits: str, pgn: PgnOutput, checkpoint: Checkpoint) -> None:
    text = None
    if task.review:
        text = annotated_text(task.review, limits)
        if not task.is_resumed:
            checkpoint.add(task.requests(), task.review.answers, text)
    pgn.add(task.record, text)


def annotate(
    options: argparse.Namespace, program: str, checkpoint: Checkpoint, console: Console
) -> Counter[str]:
    limits = limits_text(options)
    tally: Counter[str] = Counter()
    with ExitStack() as stack:
        pgn_file = stack.enter_context(destination(options.output))
        html_file = options.html and stack.enter_context(destination(options.html))
        pgn, report = PgnOutput(pgn_file.write), html_file and Report(html_file.write, limits)
        engine = Engine(program, engine_flags(options), console.forward)
        stack.callback(engine.stop)
        console.progress("analysing")
        for task in analyse(all_records(options.games), engine, checkpoint):
            write_game(task, limits, pgn, checkpoint)
            account_for(task, tally, console)
            if report and task.record.is_game():
                report.add(task)
        if not tally:
            raise InputError(f"there are no games in {', '.join(options.games)}")
        if report:
            report.finish(summary(tally))
        engine.stop(EXIT_SECONDS)
        for file in filter(None, (html_file, pgn_file)):
            file.check_ready()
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
    checkpoint = Checkpoint(checkpoint_path(options.output, options.html), search_settings(options))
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

"""Finds the command lines that would destroy a user's file, as a slip or a wildcard can."""

import argparse
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rookery.annotation import json_output, puzzles, report
from rookery.annotation.checkpoint import checkpoint_path
from rookery.annotation.destination import STANDARD_OUTPUT
from rookery.annotation.own_tags import is_annotated
from rookery.annotation.pipeline import prepare
from rookery.annotation.records import Record, read_records
from rookery.annotation.sources import COMPRESSED_SUFFIXES, STANDARD_INPUT, is_compressed
from rookery.annotation.spelling import MOVE
from rookery.annotation.tokens import Kind
from rookery.files import InputError

File = Path | str | int
WAY_OUT = "choose another name, or remove the file first"
SIGNATURE_WITHIN = 1024  # bytes of the start


class SideOutput(NamedTuple):
    noun: str
    example: str
    signature: re.Pattern[bytes]  # how an earlier one begins


SIDE_OUTPUTS = {
    "html": SideOutput("report", "report.html", report.SIGNATURE),
    "json": SideOutput("review", "review.json", re.compile(re.escape(json_output.START))),
    "puzzles": SideOutput("set of puzzles", "puzzles.pgn", re.compile(re.escape(puzzles.START))),
}


def is_same_file(first: File, second: File) -> bool:
    with suppress(OSError):
        status = os.stat(first)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(second))
    return False


def is_among(file: File, inputs: list[File]) -> bool:
    return any(is_same_file(file, path) for path in inputs)


def has_content(path: Path) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def starts_with_a_move(record: Record) -> bool:
    first = next((token.text for token in record.tokens if token.kind is Kind.MOVE), "")
    return bool(re.match(MOVE, first))


def is_earlier_output(path: Path) -> bool:
    """Whether it has games, and none that a run would have annotated but did not."""
    has_games = False
    with suppress(InputError):
        for record in read_records(str(path)):
            if not is_annotated(record) and prepare(record).played:
                return False
            has_games = has_games or bool(record.tags) or starts_with_a_move(record)
        return has_games
    return False


def is_earlier_side_output(path: Path, name: str) -> bool:
    with suppress(OSError, InputError), path.open("rb") as file:
        if not SIDE_OUTPUTS[name].signature.match(file.read(SIGNATURE_WITHIN)):
            return False
        # The user may have added games to the puzzles.
        return name != "puzzles" or all(map(puzzles.is_own, read_records(str(path))))
    return False


def output_conflict(output: Path | None, inputs: list[File], player: str | None) -> str | None:
    if not output:
        if is_among(STANDARD_OUTPUT, inputs):
            return "standard output is one of the inputs; use --output to annotate a file in place"
    elif output.suffix.lower() in COMPRESSED_SUFFIXES or is_compressed(output):
        return f"--output {output} would not be compressed; choose a name that ends in .pgn"
    elif is_among(output, inputs):
        if player:
            return f"--player leaves out the other games, so --output {output} cannot be an input"
    elif has_content(output) and not is_earlier_output(output):
        return f"--output {output} is neither an input nor an earlier output; {WAY_OUT}"
    return None


def side_conflict(name: str, path: Path, inputs: list[File]) -> str | None:
    noun, example, _ = SIDE_OUTPUTS[name]
    if is_among(path, inputs) or path.suffix.lower() == ".pgn" != Path(example).suffix:
        return f"--{name} {path} would overwrite games; name the {noun}, as in --{name} {example}"
    if has_content(path) and not is_earlier_side_output(path, name):
        return f"--{name} {path} would overwrite a file that is no {noun}; {WAY_OUT}"
    return None


def side_outputs(options: argparse.Namespace) -> dict[str, Path]:
    return {name: path for name in SIDE_OUTPUTS if (path := getattr(options, name))}


def conflict(options: argparse.Namespace) -> str | None:
    inputs: list[File] = [0 if path == STANDARD_INPUT else path for path in options.games]
    output, others = options.output, side_outputs(options)
    targets = [path.resolve() for path in (output, *others.values()) if path]
    checkpoint = checkpoint_path(output, *others.values())
    if checkpoint and (is_among(checkpoint, inputs) or checkpoint.resolve() in targets):
        return f"{checkpoint} is this run's checkpoint; give another --output"
    if len(set(targets)) < len(targets) or (not output and is_among(STANDARD_OUTPUT, [*targets])):
        return "two outputs cannot go to the same file"
    problems = (side_conflict(name, path, inputs) for name, path in others.items())
    return next(filter(None, problems), None) or output_conflict(output, inputs, options.player)

"""Finds the command lines that would destroy a user's file, as a slip or a wildcard can."""

import argparse
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from annotation.checkpoint import checkpoint_path
from annotation.destination import STANDARD_OUTPUT
from annotation.own_tags import is_annotated
from annotation.pipeline import prepare
from annotation.records import STANDARD_INPUT, Record, read_records
from annotation.report import is_report
from annotation.spelling import MOVE
from annotation.tokens import Kind
from common.files import InputError

File = Path | str | int
WAY_OUT = "choose another name, or remove the file first"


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


def output_conflict(output: Path | None, inputs: list[File]) -> str | None:
    if not output:
        if is_among(STANDARD_OUTPUT, inputs):
            return "standard output is one of the inputs; use --output to annotate a file in place"
    elif has_content(output) and not is_among(output, inputs) and not is_earlier_output(output):
        return f"--output {output} is neither an input nor an earlier output; {WAY_OUT}"
    return None


def report_conflict(html: Path, output: Path | None, inputs: list[File]) -> str | None:
    if html.suffix.lower() == ".pgn" or is_among(html, inputs):
        return f"--html {html} would overwrite games; name the report, as in --html report.html"
    if html.resolve() == output.resolve() if output else is_same_file(html, STANDARD_OUTPUT):
        return "the report and the PGN cannot go to the same file"
    if has_content(html) and not is_report(html):
        return f"--html {html} would overwrite a file that is no report; {WAY_OUT}"
    return None


def conflict(options: argparse.Namespace) -> str | None:
    inputs: list[File] = [0 if path == STANDARD_INPUT else path for path in options.games]
    html, output = options.html, options.output
    checkpoint = checkpoint_path(output, html)
    if checkpoint and (
        is_among(checkpoint, inputs) or (html and html.resolve() == checkpoint.resolve())
    ):
        return f"{checkpoint} is this run's checkpoint; give another --output"
    return (html and report_conflict(html, output, inputs)) or output_conflict(output, inputs)

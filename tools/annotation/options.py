"""The command line."""

import argparse
from pathlib import Path

from annotation.conflicts import conflict
from annotation.console import NAME
from common.arguments import count

DEFAULT_NODES = 250_000
LIMITS = ("nodes", "depth")
ENGINE_FLAGS = (*LIMITS, "device", "threads", "gpu", "hash", "eval-file")
ABOUT = """Adds to every game an evaluation after each move, the marks ?!, ? and ?? with a better
line, and each side's accuracy. All that the games already hold is kept."""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=NAME, description=ABOUT, allow_abbrev=False)
    add = parser.add_argument
    add("games", nargs="*", metavar="GAMES.pgn", help="files to read; - is standard input")
    add("-o", "--output", type=Path, metavar="PATH", help="for the PGN (default: standard output)")
    add("--html", type=Path, metavar="PATH", help="also write a report with graphs and diagrams")
    add("--engine", metavar="PROGRAM", help="the rookery to run")
    add("--version", action="store_true", help="show the engine's version")
    add = parser.add_argument_group("passed on to the engine").add_argument
    add("--nodes", type=count, metavar="N", help=f"a position, as in 2M (default {DEFAULT_NODES})")
    add("--depth", type=count, metavar="N", help="limit in plies")
    add("--device", choices=["auto", "cpu", "gpu", "sim"], help="what searches (default auto)")
    add("--threads", type=count, metavar="N", help="CPU threads")
    add("--gpu", type=int, metavar="INDEX", help="which GPU")
    add("--hash", type=count, metavar="MB", help="size of the table")
    add("--eval-file", metavar="PATH", help="another network")
    return parser


def parse_options() -> argparse.Namespace:
    parser = build_parser()
    options = parser.parse_intermixed_args()
    if options.output == Path("-"):
        options.output = None
    if options.html == Path("-"):
        parser.error("--html needs the name of a file")
    if not options.games and not options.version:
        parser.error("name a PGN file, or - for standard input")
    if problem := conflict(options):
        parser.error(problem)
    if not options.nodes and not options.depth:
        options.nodes = DEFAULT_NODES
    return options


def engine_flags(options: argparse.Namespace) -> list[str]:
    flags = []
    for name in ENGINE_FLAGS:
        if (value := getattr(options, name.replace("-", "_"))) is not None:
            flags += [f"--{name}", str(value)]
    return flags


def search_settings(options: argparse.Namespace) -> str:
    """What a run must share with the one that it continues. The device is free to change."""
    return f"{limits_text(options)}, network {options.eval_file}"


def limits_text(options: argparse.Namespace) -> str:
    return ", ".join(f"{name} {value}" for name in LIMITS if (value := getattr(options, name)))

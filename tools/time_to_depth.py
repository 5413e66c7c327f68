#!/usr/bin/env python3
"""Measures how soon an engine reaches each depth, from empty tables.

See docs/contributing/testing.md."""

import argparse
import hashlib
import json
import math
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from common.bare_engine import BareEngine, bare_engine
from common.ending import exit_with
from common.machine import BUILT_PROGRAM
from common.own_output import refuse_redirection_into
from matches.book import read_openings
from rookery.arguments import count
from rookery.files import InputError

FORMAT_VERSION = 1


class Iteration(NamedTuple):
    milliseconds: float
    move: str


def time_position(engine: BareEngine, fen: str, depth: int) -> list[Iteration]:
    """One for each depth from 1. One that the engine skips ends with the next."""
    engine.send("ucinewgame", f"position fen {fen}", "isready")
    engine.wait_for("readyok", show_notes=True)
    iterations: list[Iteration] = []
    start = time.perf_counter()
    engine.send(f"go depth {depth}")
    while (line := engine.wait_for(("info depth", "bestmove"), show_notes=True)).startswith("info"):
        elapsed = (time.perf_counter() - start) * 1000
        words = line.split()
        if "pv" in words and "bound " not in line:
            iteration = Iteration(elapsed, words[words.index("pv") + 1])
            iterations += [iteration] * (int(words[2]) - len(iterations))
    if len(iterations) < depth:
        raise InputError(f"{engine.program} stopped at depth {len(iterations)} of {depth} on {fen}")
    return iterations[:depth]


def time_share(arguments: argparse.Namespace, fens: list[str]) -> list[list[Iteration]]:
    with bare_engine(arguments.program) as engine:
        engine.spoilers += ("info string searching on the CPU",)
        engine.greet(arguments.option)
        return [time_position(engine, fen, arguments.depth) for fen in fens]


def time_all(arguments: argparse.Namespace, fens: list[str]) -> list[list[Iteration]]:
    size = math.ceil(len(fens) / arguments.concurrency)
    shares = [fens[first : first + size] for first in range(0, len(fens), size)]
    with ThreadPoolExecutor(len(shares)) as pool:
        return list(chain.from_iterable(pool.map(partial(time_share, arguments), shares)))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default=BUILT_PROGRAM)
    parser.add_argument("--book", type=Path, required=True, help="one FEN or EPD a line")
    parser.add_argument("--positions", type=count, default=40, metavar="N", help="default 40")
    parser.add_argument("--depth", type=count, default=15, metavar="N", help="default 15")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument(
        "--concurrency", type=count, default=1, metavar="N", help="engines at once; default 1"
    )
    parser.add_argument("--name", help="for tables and plots; by default the options")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    refuse_redirection_into(arguments.book)
    fens = read_openings(arguments.book, chess960=False, wanted=arguments.positions, seed=1)
    depths = list(zip(*time_all(arguments, fens), strict=True))
    run = {
        "version": FORMAT_VERSION,
        "name": arguments.name or ", ".join(arguments.option) or "default",
        "positions": len(fens),
        "digest": hashlib.sha256("\n".join(fens).encode()).hexdigest(),
        "milliseconds": [
            statistics.geometric_mean(each.milliseconds for each in depth) for depth in depths
        ],
        "moves": [[each.move for each in depth] for depth in depths],
    }
    print(json.dumps(run))
    return 0


if __name__ == "__main__":
    exit_with(main)

#!/usr/bin/env python3
"""Measures how long an engine takes to answer `stop` with `bestmove`.

See docs/contributing/testing.md."""

import argparse
import random
import statistics
import time

from common.bare_engine import BareEngine, bare_engine
from common.ending import exit_with
from common.machine import BUILT_PROGRAM
from rookery.arguments import count, positive

OPENINGS = (
    "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 e1g1 f8e7",
    "d2d4 g8f6 c2c4 g7g6 b1c3 f8g7 e2e4 d7d6 g1f3 e8g8",
    "e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6 b1c3 a7a6",
)


def time_one_stop(engine: BareEngine, moves: str, think_ms: float) -> float:
    engine.send(f"position startpos moves {moves}", "go infinite", "isready")
    engine.wait_for("readyok", show_notes=True)
    time.sleep(think_ms / 1000)
    start = time.perf_counter()
    engine.send("stop")
    engine.wait_for("bestmove", show_notes=True)
    return (time.perf_counter() - start) * 1000


def measure(engine: BareEngine, arguments: argparse.Namespace) -> list[float]:
    engine.greet(arguments.option)
    generator = random.Random(1)
    return sorted(
        time_one_stop(engine, generator.choice(OPENINGS), generator.uniform(0, arguments.think))
        for _ in range(arguments.stops)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default=BUILT_PROGRAM)
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--stops", type=count, default=50, metavar="N", help="default 50")
    parser.add_argument(
        "--think", type=positive, default=200, metavar="MS", help="the longest search, default 200"
    )
    arguments = parser.parse_args()
    with bare_engine(arguments.program) as engine:
        times = measure(engine, arguments)
    print(
        f"{len(times)} stops: median {statistics.median(times):.2f} ms, "
        f"90th percentile {times[len(times) * 9 // 10]:.2f} ms, longest {times[-1]:.2f} ms"
    )
    return 0


if __name__ == "__main__":
    exit_with(main)

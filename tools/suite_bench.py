#!/usr/bin/env python3
"""A suite's points against wall time, for Rookery and for Stockfish.

See docs/contributing/figures.md."""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import chess

from common.bare_engine import bare_engine
from common.ending import exit_with
from common.machine import BUILT_PROGRAM
from common.own_output import refuse_redirection_into
from common.positions import from_board_on, position_lines
from rookery.arguments import count
from rookery.files import InputError

SCORED_OPCODE = re.compile(r"(?<=[ ;])(?:bm|c8|c9)(?= )", re.I)


@dataclass
class Problem:
    fen: str
    points: dict[str, int]  # by move, in UCI notation


def read_problem(line: str) -> Problem:
    """Points as the Strategic Test Suite gives them, or else one for a best move."""
    epd = SCORED_OPCODE.sub(lambda opcode: opcode[0].lower(), from_board_on(line))
    board, operations = chess.Board.from_epd(epd)
    if "c8" in operations and "c9" in operations:
        values = map(int, str(operations["c8"]).split())
        return Problem(board.fen(), dict(zip(str(operations["c9"]).split(), values, strict=True)))
    best = operations.get("bm")
    if not isinstance(best, list) or not best:
        raise ValueError("neither points nor a best move")
    return Problem(board.fen(), {move.uci(): 1 for move in best})


def read_suite(path: Path) -> list[Problem]:
    problems = []
    for number, line in position_lines(path):
        try:
            problems.append(read_problem(line))
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return problems


def ask_rookery(command: list[str], fens: list[str], nodes: int) -> list[str]:
    done = subprocess.run(
        [*command, "--file", "-", "--format", "jsonl", "--nodes", str(nodes)],
        input="\n".join(fens),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        raise InputError(f"{command[0]} ended with status {done.returncode}")
    return [json.loads(line)["bestmove"] for line in done.stdout.splitlines()]


def serve(program: str, work: Iterator[tuple[int, str]], nodes: int) -> dict[int, str]:
    """With no clearing between positions, so that the script costs the engine little."""
    moves = {}
    with bare_engine(program) as engine:
        for index, fen in work:
            engine.send(f"position fen {fen}", f"go nodes {nodes}")
            moves[index] = engine.wait_for("bestmove").split()[1]
    return moves


def ask_stockfish(program: str, processes: int, fens: list[str], nodes: int) -> list[str]:
    work = enumerate(fens)  # each process takes the next position when it is free
    with ThreadPoolExecutor(processes) as pool:
        parts = list(pool.map(lambda _: serve(program, work, nodes), range(processes)))
    moves = {index: move for part in parts for index, move in part.items()}
    return [moves[index] for index in range(len(fens))]


def measure(
    name: str, ask: Callable[[list[str], int], list[str]], problems: list[Problem], nodes: int
) -> None:
    start = time.perf_counter()
    moves = ask([problem.fen for problem in problems], nodes)
    seconds = time.perf_counter() - start
    points = sum(problem.points.get(move, 0) for problem, move in zip(problems, moves, strict=True))
    share = points / sum(max(problem.points.values()) for problem in problems)
    speed = len(problems) / seconds
    print(f"| {name} | {nodes:,} | {seconds:.2f} | {speed:,.0f} | {share:.1%} |", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", type=Path, help="EPD with c8 and c9, or with bm")
    add("--engine", default=BUILT_PROGRAM, metavar="PATH")
    add("--device", default="auto", help="of Rookery")
    add("--nodes", type=count, nargs="+", default=[11400, 100000], metavar="N")
    add("--stockfish", metavar="PATH")
    add("--stockfish-nodes", type=count, nargs="+", metavar="N", help="if not the same")
    add("--processes", type=count, default=16, metavar="N", help="of Stockfish")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    refuse_redirection_into(options.suite)
    problems = read_suite(options.suite)
    print("| Engine | Nodes a position | Seconds | Positions/s | Points |\n|---|--:|--:|--:|--:|")
    rookery = partial(ask_rookery, [options.engine, "analyse", "--device", options.device])
    for nodes in options.nodes:
        measure(f"Rookery, {options.device}", rookery, problems, nodes)
    if options.stockfish:
        stockfish = partial(ask_stockfish, options.stockfish, options.processes)
        for nodes in options.stockfish_nodes or options.nodes:
            measure(f"Stockfish, {options.processes} processes", stockfish, problems, nodes)
    return 0


if __name__ == "__main__":
    exit_with(main)

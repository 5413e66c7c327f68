#!/usr/bin/env python3
"""A suite's points against wall time, for Rookery and for Stockfish. See docs/analysis.md."""

import argparse
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import chess

from common.arguments import count
from common.files import InputError, exit_with


@dataclass
class Problem:
    fen: str
    points: dict[str, int]  # by move, in UCI notation


def read_problem(line: str) -> Problem:
    """Points as the Strategic Test Suite gives them, or else one for a best move."""
    board, operations = chess.Board.from_epd(line)
    if "c8" in operations and "c9" in operations:
        values = map(int, str(operations["c8"]).split())
        return Problem(board.fen(), dict(zip(str(operations["c9"]).split(), values, strict=True)))
    best = operations.get("bm")
    if not isinstance(best, list) or not best:
        raise ValueError(f"neither points nor a best move: {line}")
    return Problem(board.fen(), {move.uci(): 1 for move in best})


def ask_rookery(command: list[str], fens: list[str], nodes: int) -> list[str]:
    output = subprocess.run(
        [*command, "--file", "-", "--format", "jsonl", "--nodes", str(nodes)],
        input="\n".join(fens),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout
    return [json.loads(line)["bestmove"] for line in output.splitlines()]


def best_move(output: IO[str]) -> str:
    for line in output:
        if line.startswith("bestmove"):
            return line.split()[1]
    raise OSError("Stockfish ended before its move")


def serve(program: str, work: Iterator[tuple[int, str]], nodes: int) -> dict[int, str]:
    """Bare pipes, and no clearing between positions, so that the script costs it little."""
    moves = {}
    pipe = subprocess.PIPE
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        for index, fen in work:
            print(f"position fen {fen}\ngo nodes {nodes}", file=process.stdin, flush=True)
            moves[index] = best_move(process.stdout)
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
    add("--engine", default="build/rookery", metavar="PATH")
    add("--device", default="auto", help="of Rookery")
    add("--nodes", type=count, nargs="+", default=[11400, 100000], metavar="N")
    add("--stockfish", metavar="PATH")
    add("--stockfish-nodes", type=count, nargs="+", metavar="N", help="if not the same")
    add("--processes", type=count, default=16, metavar="N", help="of Stockfish")
    return parser.parse_args()


def print_table() -> None:
    options = parse_arguments()
    lines = map(str.strip, options.suite.read_text(encoding="utf-8-sig").splitlines())
    problems = [read_problem(line) for line in lines if line and not line.startswith("#")]
    if not problems:
        raise ValueError(f"{options.suite} has no positions")
    print("| Engine | Nodes a position | Seconds | Positions/s | Points |\n|---|--:|--:|--:|--:|")
    rookery = partial(ask_rookery, [options.engine, "analyse", "--device", options.device])
    for nodes in options.nodes:
        measure(f"Rookery, {options.device}", rookery, problems, nodes)
    if options.stockfish:
        stockfish = partial(ask_stockfish, options.stockfish, options.processes)
        for nodes in options.stockfish_nodes or options.nodes:
            measure(f"Stockfish, {options.processes} processes", stockfish, problems, nodes)


def main() -> int:
    try:
        print_table()
    except (ValueError, subprocess.CalledProcessError) as error:
        raise InputError(str(error)) from error
    return 0


if __name__ == "__main__":
    exit_with(main)

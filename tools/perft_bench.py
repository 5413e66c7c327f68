#!/usr/bin/env python3
"""Times `rookery perft` and prints a table of its speed. Every count is checked."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from common.ending import exit_with
from common.machine import BUILT_PROGRAM, PROCESSORS
from rookery.arguments import count
from rookery.files import InputError

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


@dataclass(frozen=True)
class Work:
    name: str
    fen: str
    depth: int
    nodes: int  # the published count

    def check(self, who: str, nodes: int) -> None:
        if nodes != self.nodes:
            raise InputError(
                f"{who} counted {nodes} for {self.name} depth {self.depth}, not {self.nodes}"
            )


START_7 = Work("start position", START, 7, 3_195_901_860)
START_9 = Work("start position", START, 9, 2_439_530_234_167)
START_10 = Work("start position", START, 10, 69_352_859_712_417)
KIWIPETE_6 = Work("Kiwipete", KIWIPETE, 6, 8_031_647_685)
KIWIPETE_7 = Work("Kiwipete", KIWIPETE, 7, 374_190_009_323)
KIWIPETE_8 = Work("Kiwipete", KIWIPETE, 8, 15_493_944_087_984)


def output_of(command: list[str], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def time_rookery(options: argparse.Namespace, work: Work, flags: str) -> float:
    """The median over fresh processes, so that a hash table always starts empty."""
    command = [options.program, "perft", str(work.depth), "--fen", work.fen, "--format", "jsonl"]
    results = [json.loads(output_of(command + flags.split())) for _ in range(options.repeats)]
    for result in results:
        work.check("Rookery", result["nodes"])
    return float(statistics.median(result["seconds"] for result in results))


def time_stockfish(program: str, work: Work) -> float:
    """One run, less the time that the program takes to start and end."""
    seconds = []
    for depth in (1, work.depth):
        start = time.perf_counter()
        output = output_of([program], f"position fen {work.fen}\ngo perft {depth}\nquit\n")
        seconds.append(time.perf_counter() - start)
    work.check("Stockfish", int(output.split()[-1]))
    return seconds[1] - seconds[0]


def row(device: str, work: Work, seconds: float, note: str = "") -> str:
    rate = work.nodes / seconds / 1e9
    shown = f"{rate:,.0f}" if rate >= 100 else f"{rate:.2f}"
    return f"| {device} | {work.name}, depth {work.depth} | {seconds:.3f} | {shown} | {note} |"


def gpu_rows(options: argparse.Namespace) -> Iterator[str]:
    for work in (START_9, KIWIPETE_7):
        yield row("GPU", work, time_rookery(options, work, "--device gpu"))
    for work in (START_10, KIWIPETE_8):
        seconds = time_rookery(options, work, f"--device gpu --hash {options.hash}")
        yield row(f"GPU, {options.hash} MB of hash", work, seconds)


def one_thread_rows(options: argparse.Namespace) -> Iterator[str]:
    for work in (START_7, KIWIPETE_6):
        seconds = time_rookery(options, work, "--device cpu --threads 1")
        note = ""
        if options.stockfish:
            theirs = time_stockfish(options.stockfish, work)
            note = f"{theirs / seconds:.1f} times Stockfish ({theirs:.1f} s)"
        yield row("1 thread", work, seconds, note)


def many_thread_rows(options: argparse.Namespace) -> Iterator[str]:
    alone = time_rookery(options, KIWIPETE_6, "--device cpu --threads 1")
    powers = [1 << power for power in range(1, (options.threads - 1).bit_length())]
    for threads in [*powers, options.threads]:
        seconds = time_rookery(options, KIWIPETE_6, f"--device cpu --threads {threads}")
        yield row(
            f"{threads} threads", KIWIPETE_6, seconds, f"{alone / seconds:.1f} times 1 thread"
        )


PARTS = {"gpu": gpu_rows, "cpu": one_thread_rows, "threads": many_thread_rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=BUILT_PROGRAM)
    parser.add_argument("--stockfish", metavar="PATH", help="compare one thread with it")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--repeats", type=count, default=3)
    parser.add_argument("--hash", type=count, default=16000, metavar="MB")
    parser.add_argument("--threads", type=count, default=PROCESSORS, help="at most")
    options = parser.parse_args()
    print("| Device | Work | Seconds | G nodes/s | Compared |\n|---|---|--:|--:|---|")
    for part in options.parts:
        for line in PARTS[part](options):
            print(line, flush=True)
    return 0


if __name__ == "__main__":
    exit_with(main)

#!/usr/bin/env python3
"""Plays each UCI_Elo level against the next, and some against Stockfish's own levels.

See docs/contributing/figures.md."""

import argparse
import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from common.ending import exit_with
from common.machine import BUILT_PROGRAM
from common.own_output import refuse_redirection_into
from rookery.arguments import count
from rookery.files import InputError

MATCH = Path(__file__).with_name("match.py")
# Levels, with the games that each plays in a round: fewer where they take long.
STEPS = {
    500: 0,
    700: 60,
    900: 60,
    1100: 60,
    1300: 60,
    1500: 60,
    1700: 40,
    1900: 30,
    2100: 30,
    2500: 10,
}
# Levels that also play Stockfish's of the same number, with their games.
ANCHORS = {1350: 50, 1700: 50, 2100: 30}
OWN_LIMIT = "nodes=1G"  # a level stops by itself, but a match needs some limit
STOCKFISH_LIMIT = "nodes=10k"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--engine", default=BUILT_PROGRAM, help="the program (default build/rookery)")
    add("--stockfish", default="/usr/games/stockfish", help="(default /usr/games/stockfish)")
    add("--rounds", type=count, default=1, help="multiplies the games (default 1)")
    add("--up-to", type=count, default=max(STEPS), metavar="ELO", help="leave out higher levels")
    add("--concurrency", type=count, default=1, help="games at once (default 1)")
    add("--book", type=Path, help="FEN or EPD lines (default: the start position)")
    add("--pgn", type=Path, help="append the games to this file")
    return parser.parse_args()


def player(name: str, elo: int, *settings: str) -> list[str]:
    level = ["option.UCI_LimitStrength=true", f"option.UCI_Elo={elo}"]
    return [f"name={name} {elo}", *level, *settings]


def table_row(args: argparse.Namespace, first: list[str], second: list[str], games: int) -> str:
    command = [sys.executable, str(MATCH), "--engine", *first, "--engine", *second]
    command.append(f"--games={games * args.rounds}")
    for flag in ("concurrency", "book", "pgn"):
        if value := getattr(args, flag):
            command.append(f"--{flag}={value}")
    match = subprocess.run([*command, "--format=jsonl"], stdout=subprocess.PIPE, check=False)
    if match.returncode:
        sys.exit(match.returncode)  # the match has said why
    report = json.loads(match.stdout)
    cells = [engine["name"] for engine in report["engines"]]
    cells.append("+{wins} ={draws} -{losses}".format_map(report))
    cells.append("{value:+.0f} ({low:+.0f} to {high:+.0f})".format_map(report["elo"]))
    return f"| {' | '.join(cells)} |"


def main() -> int:
    args = parse_arguments()
    refuse_redirection_into(args.book, args.pgn)
    # Its games come last, which is too late to find it missing.
    if args.up_to >= min(ANCHORS) and not shutil.which(args.stockfish):
        raise InputError(f"{args.stockfish}: no such program; install it, or give --stockfish")
    ours = (f"cmd={args.engine}", "option.Device=cpu", OWN_LIMIT)
    theirs = (f"cmd={args.stockfish}", STOCKFISH_LIMIT)
    print("| Player | Opponent | Games | Elo (95% interval) |\n|---|---|---|---|")
    pairings = [(high, player("Rookery", low, *ours), STEPS[high]) for low, high in pairwise(STEPS)]
    pairings += [(elo, player("Stockfish", elo, *theirs), games) for elo, games in ANCHORS.items()]
    for elo, opponent, games in pairings:
        if elo <= args.up_to:
            print(table_row(args, player("Rookery", elo, *ours), opponent, games), flush=True)
    return 0


if __name__ == "__main__":
    exit_with(main)

#!/usr/bin/env python3
"""Runs one generation: self-play, training, and a duel with the parent.

See docs/contributing/training.md."""

import argparse
import json
import random
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import train
from common.ending import EXIT_INTERRUPTED, catch_interrupts, exit_with
from common.machine import BUILT_PROGRAM, PROCESSORS
from network_file import read_network
from rookery.arguments import count, positive
from rookery.files import InputError
from training.device import add_device_flag, choose_device
from training.records import count_records

TOOLS = Path(__file__).resolve().parent
PARENT, GAMES, CHILD, RESULT = "parent.nnue", "games.bin", "child.nnue", "result.json"
RESULT_VERSION = 1
NODE_RANGE = range(100, 100_000_001)
MAX_GAMES = 10**9
SEED_LIMIT = 1 << 48
POLL_SECONDS = 0.1

Interrupted = Callable[[], bool]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="a new or empty folder for the games, the child and the result")
    add("--parent", type=Path, metavar="NETWORK", help="default: the program's embedded network")
    add("--from-parent", action="store_true", help="train on from --parent, not random weights")
    add("--data", type=Path, nargs="+", default=[], metavar="FILE", help="earlier games to add")
    for flag, default, meaning in (
        ("--seconds", 720, "of self-play"),
        ("--games", MAX_GAMES, "of self-play, at most"),
        ("--nodes", 3000, "a move in self-play"),
        ("--duel-seconds", 90, "at most"),
        ("--duel-games", 20000, "at most"),
        ("--duel-nodes", 5000, "a move in the duel"),
        ("--threads", PROCESSORS, "for games on the CPU"),
    ):
        add(flag, type=count, default=default, metavar="N", help=f"{meaning} (default {default})")
    add("--epochs", type=positive, help=f"of training (default {train.DEFAULT_EPOCHS})")
    add("--train", type=shlex.split, default=[], metavar="FLAGS", help="more flags for train.py")
    add("--seed", type=count, help="default: a fresh one, so that generations differ in openings")
    add("--program", default=BUILT_PROGRAM, help="default: build/rookery")
    add_device_flag(parser)
    return parser


def parse_arguments() -> argparse.Namespace:
    """Refuses now what a later step would refuse only after the games were played."""
    parser = build_parser()
    args = parser.parse_args()
    args.seed = args.seed or random.randrange(1, SEED_LIMIT)
    if args.from_parent and not args.parent:
        parser.error("--from-parent needs --parent")
    if args.nodes not in NODE_RANGE or args.duel_nodes not in NODE_RANGE:
        parser.error(f"--nodes and --duel-nodes go from {NODE_RANGE[0]} to {NODE_RANGE[-1]}")
    if max(args.games, args.duel_games, args.seconds, args.duel_seconds) > MAX_GAMES:
        parser.error(f"games and seconds go up to {MAX_GAMES}")
    if args.seed >= SEED_LIMIT:
        parser.error(f"--seed must be below {SEED_LIMIT}")
    train.build_parser().parse_args(training_arguments(args))
    choose_device(parser, args.device)
    return args


def prepare_folder(args: argparse.Namespace) -> None:
    program = shutil.which(args.program)
    if not program:
        raise InputError(f"{args.program}: no such program; build it, or give --program")
    args.program = Path(program).resolve()
    for path in args.data:
        count_records(path)
    if args.parent:
        read_network(args.parent)
    args.folder.mkdir(parents=True, exist_ok=True)
    if any(args.folder.iterdir()):
        raise InputError(f"{args.folder}: the folder is not empty")
    if args.parent:
        shutil.copyfile(args.parent, args.folder / PARENT)


def parent_player(args: argparse.Namespace) -> str:
    return f"network={PARENT}" if args.parent else "default"


def selfplay_command(args: argparse.Namespace) -> list[object]:
    return [
        *(args.program, "selfplay", "--output", GAMES, "--player", parent_player(args)),
        *("--seconds", args.seconds, "--games", args.games, "--nodes", args.nodes),
        *("--seed", args.seed, "--device", args.device, "--threads", args.threads),
    ]


def training_arguments(args: argparse.Namespace) -> list[str]:
    words = [path.resolve() for path in (args.folder / GAMES, *args.data)]
    words += ["--seed", args.seed, "--device", args.device, *args.train]
    words += ["--output", args.folder.resolve() / CHILD]
    if args.epochs:
        words += ["--epochs", args.epochs]
    if args.from_parent:
        words += ["--init", args.folder.resolve() / PARENT]
    return list(map(str, words))


def duel_command(args: argparse.Namespace) -> list[object]:
    """Its seed is one that no self-play has, so the child has not learnt these openings."""
    return [
        *(args.program, "duel", parent_player(args), f"network={CHILD}", "--format", "jsonl"),
        *("--seconds", args.duel_seconds, "--games", args.duel_games, "--nodes", args.duel_nodes),
        *("--seed", args.seed + SEED_LIMIT, "--device", args.device, "--threads", args.threads),
    ]


def run_step(name: str, command: list[object], folder: Path, interrupted: Interrupted) -> str:
    """Returns the step's output. If it fails or is interrupted, so is the generation."""
    words = list(map(str, command))
    print(f"== {name}: {shlex.join(words)}", file=sys.stderr, flush=True)
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        while not interrupted() and process.poll() is None:
            time.sleep(POLL_SECONDS)
        process.terminate()
        output, _ = process.communicate()
    if interrupted():
        print(f"interrupted during {name}; the files so far are kept", file=sys.stderr)
        sys.exit(EXIT_INTERRUPTED)
    if process.returncode:
        print(f"error: {name} failed; the files so far are kept", file=sys.stderr)
        sys.exit(max(process.returncode, 1))
    return output


def child_won(duel: dict[str, Any]) -> bool:
    return bool(duel["elo"] > duel["margin"])


def describe(duel: dict[str, Any]) -> str:
    games = duel["wins"] + duel["draws"] + duel["losses"]
    verdict = "won" if child_won(duel) else "did not win"
    return f"The child {verdict}: {duel['elo']:+.1f} +/- {duel['margin']:.1f} Elo in {games} games"


def main() -> int:
    args = parse_arguments()
    prepare_folder(args)
    interrupted = catch_interrupts()
    # The games run inside the folder, because a player's settings cannot hold a path with a comma.
    run_step("self-play", selfplay_command(args), args.folder, interrupted)
    trainer: list[object] = [sys.executable, TOOLS / "train.py", *training_arguments(args)]
    training = json.loads(run_step("training", trainer, Path.cwd(), interrupted))
    duel = json.loads(run_step("the duel", duel_command(args), args.folder, interrupted))
    result = {
        "version": RESULT_VERSION,
        "won": child_won(duel),
        "seed": args.seed,
        "records": count_records(args.folder / GAMES),
        "training": training,
        "duel": duel,
    }
    print(describe(duel), file=sys.stderr)
    print(json.dumps(result))
    (args.folder / RESULT).write_text(json.dumps(result) + "\n")
    return 0


if __name__ == "__main__":
    exit_with(main)

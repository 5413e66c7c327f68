#!/usr/bin/env python3
"""Plays a match between two UCI engines. See docs/contributing/games.md."""

import argparse
import json
import math
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TextIO

import chess

from common.ending import EXIT_INTERRUPTED, catch_interrupts, exit_with
from common.own_output import is_same_file, refuse_redirection_into
from matches.adjudication import FAULTS
from matches.book import read_openings
from matches.elo import MAX_ELO, Sprt
from matches.pgn import open_for_games
from matches.settings import DrawRule, Player, ResignRule, Rules, parse_player
from matches.standings import Standings
from matches.turns import turn_file
from matches.workers import Match, play_games
from rookery.arguments import count, non_negative, positive
from rookery.files import InputError

PROGRESS_SECONDS = 5
ENGINE_SETTINGS = """engine settings: cmd=PROGRAM, name=TEXT, option.NAME=VALUE,
tc=SECONDS+INCREMENT, movetime=MS, nodes=N, depth=N, and exclusive (one thinks at a time)"""


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, epilog=ENGINE_SETTINGS)
    add = parser.add_argument
    add("--engine", nargs="+", action="append", required=True, metavar="SETTING", help="twice")
    add("--each", nargs="+", action="extend", default=[], metavar="SETTING", help="for both")
    add("--games", type=count, default=100, help="an even number (default 100)")
    add("--concurrency", type=count, default=1, help="games at once (default 1)")
    add("--turns", type=Path, metavar="FILE", help="shares the exclusive turn with other matches")
    add("--max-seconds", type=positive, default=math.inf, help="stop and report after this long")
    add("--book", type=Path, help="FEN or EPD lines (default: the start position)")
    add("--seed", type=int, default=1, help="for the order of the openings (default 1)")
    add("--chess960", action="store_true", help="play by Chess960's castling rules")
    add("--sprt", nargs=2, type=float, metavar=("ELO0", "ELO1"), help="stop once one is accepted")
    add("--resign", nargs=2, type=count, metavar=("CP", "MOVES"), help="adjudicate wins")
    add("--draw", nargs=3, type=count, metavar=("CP", "MOVES", "AFTER"), help="adjudicate draws")
    add("--margin", type=non_negative, default=0, metavar="MS", help="overdraft on a clock")
    add("--timeout", type=positive, default=60, metavar="SECONDS", help="for unclocked answers")
    add("--pgn", type=Path, help="append the games to this file")
    add("--format", choices=["text", "jsonl"], default="text", help="of the final report")
    return parser


def parse_players(args: argparse.Namespace) -> tuple[Player, Player]:
    if len(args.engine) != 2:
        raise argparse.ArgumentTypeError("give --engine exactly twice")
    first, second = (parse_player(args.each + words) for words in args.engine)
    if first.name == second.name:
        return replace(first, name=f"{first.name}-1"), replace(second, name=f"{second.name}-2")
    return first, second


def parse_arguments() -> argparse.Namespace:
    parser = build_parser()
    args = parser.parse_args()
    if args.games % 2:
        parser.error("--games must be even, since each opening is played with both colours")
    if args.sprt and not -MAX_ELO <= args.sprt[0] < args.sprt[1] <= MAX_ELO:
        parser.error(f"--sprt needs ELO0 below ELO1, both within {MAX_ELO} of 0")
    try:
        args.players = parse_players(args)
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))
    return args


def plan_match(args: argparse.Namespace, turns: Path) -> Match:
    rules = Rules(
        chess960=args.chess960,
        margin=args.margin / 1000,
        timeout=args.timeout,
        resign=ResignRule(*args.resign) if args.resign else None,
        draw=DrawRule(*args.draw) if args.draw else None,
    )
    openings = [chess.STARTING_FEN]
    if args.book:
        openings = read_openings(args.book, args.chess960, args.games // 2, args.seed)
    if len(openings) < args.games // 2:
        print(f"warning: {args.games // 2} pairs share {len(openings)} openings", file=sys.stderr)
    return Match(args.players, rules, openings, args.games, args.concurrency, turns)


def run_match(match: Match, standings: Standings, pgn: TextIO, max_seconds: float) -> bool:
    """Returns whether the user interrupted it."""
    interrupted = catch_interrupts()
    started = shown = time.monotonic()
    messages: set[str] = set()

    def should_stop() -> bool:
        return (
            interrupted() or time.monotonic() - started > max_seconds or bool(standings.verdict())
        )

    with closing(play_games(match, should_stop)) as games:
        for game in games:
            standings.add(game)
            print(game.pgn, end="", file=pgn, flush=True)
            for message in chain(game.messages, *game.illegal_pvs):
                if message not in messages:
                    messages.add(message)
                    print(message, file=sys.stderr)
            if game.ending.termination in FAULTS:
                print(f"game {game.number + 1}: {game.ending.reason}", file=sys.stderr)
            if time.monotonic() - shown >= PROGRESS_SECONDS:
                shown = time.monotonic()
                print(f"{shown - started:.0f} s: {standings.score_line()}", file=sys.stderr)
    return interrupted()


def play_and_report(match: Match, standings: Standings, args: argparse.Namespace) -> bool:
    with open_for_games(args.pgn) as pgn:
        try:
            return run_match(match, standings, pgn, args.max_seconds)
        finally:
            print(json.dumps(standings.summary()) if args.format == "jsonl" else standings.text())


def main() -> int:
    args = parse_arguments()
    refuse_redirection_into(args.book, args.pgn)
    if args.book and is_same_file(args.pgn, args.book):
        raise InputError(f"{args.pgn} is the book; give --pgn another file")
    names = [player.name for player in args.players]
    standings = Standings(names, Sprt(*args.sprt) if args.sprt else None)
    with turn_file(args.turns) as turns:
        interrupted = play_and_report(plan_match(args, turns), standings, args)
    return 1 if standings.has_faults() else EXIT_INTERRUPTED if interrupted else 0


if __name__ == "__main__":
    exit_with(main)

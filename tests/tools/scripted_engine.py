"""A UCI engine that plays random moves, or misbehaves as its options say."""

import random
import sys
import time
from pathlib import Path

import chess

DEFAULTS = {
    "Fault": "",
    "Score": "0",
    "Think Time": "0",
    "Log": "",
    "Ponder Move": "",
    "UCI_Chess960": "false",
}


def read_position(line, options):
    fen, _, moves = line.removeprefix("position fen ").partition(" moves ")
    board = chess.Board(fen, chess960=options["UCI_Chess960"] == "true")
    for move in moves.split():
        board.push_uci(move)
    return board


def go(line, board, options):
    started = time.monotonic()
    if options["Fault"] == "crash":
        sys.exit(1)
    time.sleep(60 if options["Fault"] == "hang" else float(options["Think Time"]))
    if options["Log"]:
        with Path(options["Log"]).open("a") as log:
            print(started, time.monotonic(), line, file=log)
    moves = list(board.generate_castling_moves()) or list(board.legal_moves)
    move = options["Fault"] or random.Random(board.fen()).choice(moves).uci()
    print(f"info depth 6 score cp 0 pv {move} {options['Ponder Move']}")
    print(f"info depth 7 seldepth 9 multipv 1 score cp {options['Score']} nodes 1000 pv {move}")
    print("info depth 3 multipv 2 score cp -12345 nodes 1000")
    print("info string depth 99 score cp 12345")
    print(f"bestmove {move}")


def main():
    options, board = dict(DEFAULTS), None
    for line in map(str.strip, sys.stdin):
        if line == "uci":
            print(*(f"option name {name} type string" for name in options), "uciok", sep="\n")
        elif line == "isready":
            print("readyok")
        elif line.startswith("setoption"):
            name, _, value = line.removeprefix("setoption name ").partition(" value ")
            options[name] = value
        elif line.startswith("position"):
            board = read_position(line, options)
        elif line.startswith("go"):
            go(line, board, options)
        elif line == "quit":
            return
        sys.stdout.flush()


if __name__ == "__main__":
    main()

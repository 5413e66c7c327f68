"""Runs the tools, and writes their inputs from the documented formats alone."""

import io
import random
import runpy
import signal
import struct
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import chess
import numpy as np
import pytest

TOOLS = Path(__file__).parents[2] / "tools"
DATA_HEADER = b"ROOKDATA" + struct.pack("<II16x", 1, 32)
PIECE_VALUES = (0, 100, 300, 300, 500, 900, 0)
# A condition in quotes is evaluated only for the tests that have it, and PyTorch is slow to load.
needs_gpu = pytest.mark.skipif("not __import__('torch').cuda.is_available()", reason="no GPU")


def tool_command(name, *arguments):
    return [sys.executable, str(TOOLS / name), *map(str, arguments)]


def run_tool(name, *arguments):
    command = tool_command(name, *arguments)
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def call_tool(name, *arguments):
    """As `run_tool`, but in this process, which spares the ten seconds of importing PyTorch."""
    path, status = str(TOOLS / name), None
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    with (
        patch("sys.argv", [path, *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as output,
        patch.object(output, "close"),
        redirect_stderr(io.StringIO()) as messages,
    ):
        try:
            runpy.run_path(path, run_name="__main__")
        except SystemExit as ending:
            status = ending.code
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    return subprocess.CompletedProcess(path, status, output.getvalue(), messages.getvalue())


def inputs_of(board):
    """The network's inputs for the side to move."""
    flip = 0 if board.turn == chess.WHITE else 56
    return np.array(
        [
            384 * (piece.color != board.turn) + 64 * (piece.piece_type - 1) + (square ^ flip)
            for square, piece in board.piece_map().items()
        ]
    )


def material(board):
    return sum(
        PIECE_VALUES[piece.piece_type] * (1 if piece.color == board.turn else -1)
        for piece in board.piece_map().values()
    )


def random_games(count, seed=1, plies=120):
    """Each game is a list of its positions."""
    generator = random.Random(seed)
    games = []
    for _ in range(count):
        board, positions = chess.Board(), []
        while len(positions) < plies and (moves := list(board.legal_moves)):
            positions.append(board.copy(stack=False))
            board.push(generator.choice(moves))
        games.append(positions)
    return games


def pack_record(board, score=0, result=1, ply=None, flags=0):
    pieces = 0
    for index, (_, piece) in enumerate(sorted(board.piece_map().items())):
        pieces |= ((piece.color == chess.BLACK) << 3 | piece.piece_type) << 4 * index
    return struct.pack(
        "<Q16shHHBB",
        board.occupied,
        pieces.to_bytes(16, "little"),
        score,
        0,
        board.ply() if ply is None else ply,
        board.halfmove_clock,
        (board.turn == chess.BLACK) | result << 1 | flags,
    )


def unpack_record(record):
    """Its position and score."""
    occupied, packed, score, flags = struct.unpack("<Q16sh5xB", record)
    board, pieces = chess.Board(None), int.from_bytes(packed, "little")
    for index, square in enumerate(chess.SquareSet(occupied)):
        code = pieces >> 4 * index
        board.set_piece_at(square, chess.Piece(code & 7, not code & 8))
    board.turn = not flags & 1
    return board, score


def write_data(path, records):
    path.write_bytes(DATA_HEADER + b"".join(records))
    return path

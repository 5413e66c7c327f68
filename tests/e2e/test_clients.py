"""What bots, match runners and GUIs do, through python-chess."""

import logging
import time

import chess
import chess.engine
import pytest
from chess.engine import Limit
from driver import HANG_SECONDS, PROGRAM

MIDDLEGAME = "r4rk1/1pp1qp1p/6p1/p1b1n3/2P1B1b1/2P1PN2/PBQ2PPP/3R1RK1 b - - 3 17"


@pytest.fixture(scope="session")
def process(device):
    with chess.engine.SimpleEngine.popen_uci(PROGRAM, timeout=HANG_SECONDS) as engine:
        engine.configure({"Device": device})
        engine.ping()
        yield engine


@pytest.fixture
def client(process, caplog):
    """python-chess only logs a line that it cannot read, so a logged warning fails the test."""
    yield process
    records = caplog.get_records("call")
    assert [record.message for record in records if record.levelno >= logging.WARNING] == []


def test_a_whole_game_on_the_clock(client):
    board = chess.Board()
    clocks, increment = {chess.WHITE: 1.0, chess.BLACK: 1.0}, 0.005
    while not board.is_game_over(claim_draw=True):
        limit = Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=increment,
            black_inc=increment,
        )
        start = time.monotonic()
        result = client.play(board, limit, game="clocked", info=chess.engine.INFO_ALL)
        clocks[board.turn] += increment - (time.monotonic() - start)
        assert "score" in result.info
        assert result.move == result.info["pv"][0]
        assert result.move in board.legal_moves
        board.push(result.move)
    assert board.ply() > 10


@pytest.mark.parametrize("guessed_right", [True, False])
def test_pondering(client, guessed_right):
    board = chess.Board()
    for _ in range(3):
        limit = Limit(white_clock=600, black_clock=600, depth=4)
        result = client.play(board, limit, ponder=True, game=guessed_right)
        board.push(result.move)
        assert result.ponder in board.legal_moves
        other = next(move for move in board.legal_moves if move != result.ponder)
        board.push(result.ponder if guessed_right else other)
    client.ping()


def test_clocks_of_one_millisecond(client):
    board = chess.Board(MIDDLEGAME)
    assert client.play(board, Limit(white_clock=0.001, black_clock=0.001)).move in board.legal_moves


def test_chess960_from_a_shredder_fen(client):
    board = chess.Board("1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w GBgb - 0 1", chess960=True)
    for castling in ("f1g1", "e8b8"):
        move = board.parse_uci(castling)
        assert board.is_castling(move)
        assert client.play(board, Limit(depth=5), root_moves=[move]).move == move
        board.push(move)
    assert client.play(board, Limit(depth=5)).move in board.legal_moves


def test_multipv_comes_in_complete_ordered_sets(client):
    with client.analysis(chess.Board(MIDDLEGAME), Limit(depth=7), multipv=3) as analysis:
        infos = [info for info in analysis if "pv" in info]
    assert [info["multipv"] for info in infos] == [1, 2, 3] * (len(infos) // 3)
    assert [info["depth"] for info in infos] == sorted(info["depth"] for info in infos)
    assert [info["depth"] for info in infos[-3:]] == [7, 7, 7]
    assert len({info["pv"][0] for info in infos[-3:]}) == 3
    scores = [info["score"].relative for info in infos[-3:]]
    assert scores == sorted(scores, reverse=True)


def test_the_options_of_a_lichess_bot(client):
    options = {
        "Move Overhead": 100,
        "Threads": 4,
        "Hash": 512,
        "SyzygyPath": "./syzygy/",
        "UCI_ShowWDL": True,
    }
    client.configure(options)
    assert client.play(chess.Board(), Limit(depth=5)).move in chess.Board().legal_moves
    client.configure({name: client.options[name].default for name in options})

"""What bots, match runners and GUIs do, through python-chess."""

import logging
import os
import time

import chess
import chess.engine
import pytest
from chess.engine import Limit
from driver import HANG_SECONDS, NO_GPU, PROGRAM
from test_tablebases import constant_table

MIDDLEGAME = "r4rk1/1pp1qp1p/6p1/p1b1n3/2P1B1b1/2P1PN2/PBQ2PPP/3R1RK1 b - - 3 17"

LICHESS_BOT_OPTIONS = {
    "Move Overhead": 100,
    "Threads": 4,
    "Hash": 512,
    "SyzygyPath": "./syzygy/",
    "UCI_ShowWDL": True,
}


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


def play_game(players, seconds, increment):
    """Plays to an end by rule, with White pondering, and returns each move's result."""
    board, game, results = chess.Board(), object(), []
    clocks = {chess.WHITE: seconds, chess.BLACK: seconds}
    while not board.is_game_over(claim_draw=True):
        limit = Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=increment,
            black_inc=increment,
        )
        start = time.monotonic()
        result = players[board.turn].play(
            board, limit, game=game, info=chess.engine.INFO_ALL, ponder=board.turn == chess.WHITE
        )
        clocks[board.turn] += increment - (time.monotonic() - start)
        assert "score" in result.info
        assert result.move == result.info["pv"][0]
        assert result.move in board.legal_moves
        board.push(result.move)
        results.append(result)
    return results


def test_a_whole_game_against_a_lichess_bot_that_ponders(client, device):
    with chess.engine.SimpleEngine.popen_uci(PROGRAM, timeout=HANG_SECONDS) as bot:
        bot.configure({"Device": device} | LICHESS_BOT_OPTIONS)
        bot.ping()
        results = play_game({chess.WHITE: bot, chess.BLACK: client}, seconds=1.0, increment=0.005)
    assert len(results) > 10
    assert all(result.info["wdl"].relative.total() == 1000 for result in results[::2])


@pytest.mark.parametrize("tables", ["no folder", "an empty folder", "a table"])
def test_lichess_bots_defaults_log_no_warning(tmp_path, caplog, tables):
    if tables != "no folder":
        (tmp_path / "syzygy").mkdir()
    if tables == "a table":
        (tmp_path / "syzygy" / "KQvK.rtbw").write_bytes(constant_table(chess.QUEEN))
    start = {"timeout": HANG_SECONDS, "cwd": tmp_path, "env": os.environ | NO_GPU}
    with chess.engine.SimpleEngine.popen_uci(PROGRAM, **start) as bot:
        bot.configure(LICHESS_BOT_OPTIONS)
        bot.ping()
        bot.play(chess.Board(), Limit(depth=4), info=chess.engine.INFO_ALL, ponder=True)
        bot.ping()
        bot.quit()
    assert caplog.messages == []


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


def test_multipv_sets_shrink_to_the_legal_moves(client):
    board = chess.Board("7k/8/8/8/8/8/r7/6K1 w - - 0 1")
    with client.analysis(board, Limit(depth=6), multipv=5) as analysis:
        numbers = [info["multipv"] for info in analysis if "pv" in info]
    assert numbers
    assert numbers == [1, 2] * (len(numbers) // 2)


def test_ordinary_chess_with_the_chess960_option_on(client):
    """Nibbler does this."""
    board = chess.Board(chess960=True)
    for move in ("e4", "e5", "Nf3", "Nf6", "Bc4", "Bc5", "O-O"):
        board.push_san(move)
    castling = chess.Move.from_uci("e8h8")
    assert client.play(board, Limit(depth=5), root_moves=[castling]).move == castling

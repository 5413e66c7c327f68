"""A limited strength keeps every promise of the protocol. The driver checks each line it reads."""

import chess
import pytest
from driver import Search, is_over, starting_with

MIDDLEGAME = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


@pytest.fixture
def limited(cpu_engine):
    assert cpu_engine.set("UCI_LimitStrength", "true") == []
    return cpu_engine


@pytest.mark.parametrize("elo", [500, 1700])
def test_a_whole_game_on_a_clock(limited, elo):
    limited.set("UCI_Elo", elo)
    board = chess.Board()
    while not is_over(board) and board.ply() < 120:
        moves = " ".join(move.uci() for move in board.move_stack)
        board.push_uci(limited.search(chess.STARTING_FEN, "wtime 9000 btime 9000", moves).move)


def test_the_level_alone_ends_the_search_and_leaves_the_device_idle(engine):
    engine.set("UCI_LimitStrength", "true")
    engine.send("debug on")
    search = engine.search(MIDDLEGAME, "depth 60")
    assert search.best.depth < 10
    assert not search.notes


def test_the_elo_does_nothing_by_itself(cpu_engine):
    cpu_engine.set("UCI_Elo", 500)
    assert cpu_engine.search(MIDDLEGAME, "depth 7").best.depth == 7


@pytest.mark.parametrize(("lines", "expected"), [(1, 1), (3, 3), (256, 48)])
def test_there_are_as_many_lines_as_were_asked_for(limited, lines, expected):
    limited.set("MultiPV", lines)
    for infos in limited.search(MIDDLEGAME, "depth 9").sets:
        assert len({info.pv[0] for info in infos}) == len(infos) == expected
        others = [info.score for info in infos[1:]]
        assert others == sorted(others, reverse=True)


@pytest.mark.parametrize("limits", ["nodes 1", "movetime 0", "wtime -5 btime 9", "mate 1"])
def test_the_smallest_limits_give_a_move(limited, limits):
    assert limited.search(chess.STARTING_FEN, limits).best.depth >= 1


def test_searchmoves_and_the_end_of_the_game(limited):
    assert limited.search(MIDDLEGAME, "depth 3 searchmoves a2a3 f3f6").move in ("a2a3", "f3f6")
    assert limited.search("R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1", "depth 3").move == "(none)"


@pytest.mark.parametrize(("go", "end"), [("infinite", "stop"), ("ponder wtime 900", "ponderhit")])
def test_the_move_waits_to_be_asked_for(limited, go, end):
    limited.set("UCI_Elo", 500)
    limited.send("position startpos", f"go {go}")
    lines = limited.read_until("info depth") + limited.ask() + limited.ask()
    assert not starting_with("bestmove", lines)
    limited.send(end)
    Search(chess.Board(), lines + limited.read_until("bestmove"))


def test_games_differ(limited):
    limited.set("UCI_Elo", 500)
    assert len({limited.search(chess.STARTING_FEN, "depth 1").move for _ in range(40)}) > 1

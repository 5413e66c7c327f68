"""The limits of `go`, sensible and otherwise."""

import chess
import pytest

START = chess.STARTING_FEN


@pytest.mark.parametrize(
    "limits",
    [
        "movetime 0",
        "wtime 0 btime 0",
        "wtime 1 btime 1",
        "wtime 100",
        "btime 100",
        "wtime 100 btime 100 movestogo 0",
        "movestogo 1 binc 5 winc 5 btime 50 wtime 50",
        "wtime 100.5 btime 100.5",
        "nodes 0",
        "nodes 1",
        "depth 0",
        "depth -3",
        "mate 0",
        "movetime -1",
        "wtime -99999999999999999999999 btime 5",
        "wtime 9223372036854775807 winc 9223372036854775807 depth 2",
        "depth 1000 nodes 2000",
    ],
)
def test_any_limit_gives_a_scored_line_and_a_move(engine, limits):
    search = engine.search(START, limits)
    assert search.best.pv
    assert search.notes == []


@pytest.mark.parametrize("limits", ["depth", "depth five", "movetime nan", "deeply depth 1"])
def test_an_unreadable_limit_gets_a_warning_and_a_move(engine, limits):
    (note,) = engine.search(START, limits).notes
    assert note.startswith("info string warning: ")


def test_a_negative_clock_gets_a_move_of_depth_one(engine):
    assert engine.search(START, "wtime -20 btime 1000 winc 0 binc 0").best.depth == 1


def test_black_plays_by_its_own_clock(engine):
    assert engine.search(START, "wtime 100000000 btime -20", "e2e4").best.depth == 1


def test_the_depth_that_was_asked_for_is_the_last(engine):
    assert engine.search(START, "depth 7").best.depth == 7


def test_a_deep_search_ends_near_mate(engine):
    assert engine.search("6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", "depth 30").move == "a1a8"


def test_searchmoves_drops_illegal_moves(engine):
    warning = "info string warning: searchmoves: dropped illegal move a2a5"
    search = engine.search(START, "depth 5 searchmoves a2a5 h2h3")
    assert (search.notes, search.move) == ([warning], "h2h3")
    engine.set("MultiPV", 30)
    search = engine.search(START, "depth 3 searchmoves a2a5")
    assert (search.notes, len(search.sets[-1])) == ([warning], 20)


def test_a_keyword_ends_searchmoves(engine):
    engine.set("MultiPV", 3)
    search = engine.search(START, "searchmoves " + "a2a3 " * 1000 + "depth 5")
    assert (search.move, search.best.depth, len(search.sets[-1])) == ("a2a3", 5, 1)


def test_multipv_above_the_number_of_moves(engine):
    engine.set("MultiPV", 10)
    search = engine.search("7k/8/8/8/8/8/r7/7K w - - 0 1", "depth 6")
    assert (len(search.sets[-1]), search.best.depth) == (1, 6)


TACTICAL = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


@pytest.mark.parametrize(("threads", "limits"), [(1, "mate 4 nodes 20000"), (16, "nodes 1")])
def test_nothing_comes_before_depth_one(cpu_engine, threads, limits):
    cpu_engine.set("Threads", threads)
    for _ in range(5):
        assert cpu_engine.search(TACTICAL, limits).best.depth >= 1


def test_a_low_cut_reaches_a_depth_that_needs_many_splits(engine):
    engine.set("GPU Plies", 1)
    assert engine.search(TACTICAL, "depth 13").best.depth == 13

"""Mates and draws at or near the root."""

import chess
import pytest

BACK_RANK = "6k1/5ppp/8/8/8/8/8/R5K1 w - - {} 90"
ROOK_ENDING = "7k/8/5K2/8/8/8/8/R7 w - - {} 90"


@pytest.mark.parametrize(
    ("fen", "score"),
    [("R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1", "mate 0"), ("k7/2Q5/8/8/8/8/8/6K1 b - - 0 1", "cp 0")],
    ids=["mate", "stalemate"],
)
def test_no_legal_move(engine, fen, score):
    assert engine.search(fen, "depth 5").lines == [f"info depth 0 score {score}", "bestmove (none)"]


def test_mate_on_the_hundredth_half_move_counts(engine):
    search = engine.search(BACK_RANK.format(99), "depth 8")
    assert (search.best.score, search.move) == (("mate", 1), "a1a8")


def test_a_mate_in_the_table_does_not_outlast_the_fifty_move_rule(engine):
    assert engine.search(ROOK_ENDING.format(0), "depth 15").best.score == ("mate", 2)
    assert engine.search(ROOK_ENDING.format(99), "depth 15").best.score == ("cp", 0)


@pytest.mark.parametrize(
    ("fen", "moves"),
    [
        (chess.STARTING_FEN, "g1f3 g8f6 f3g1 f6g8 " * 2),
        ("4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 120 90", ""),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", ""),
    ],
    ids=["repetition", "fifty_moves", "bare_kings"],
)
def test_a_drawn_game_still_gets_a_move(engine, fen, moves):
    assert engine.search(fen, "depth 5", moves).best.pv


def test_every_mate_of_a_multipv_search_has_its_full_line(engine):
    engine.set("MultiPV", 4)
    lines = engine.search(ROOK_ENDING.format(0), "nodes 100000").sets[-1]
    assert len(lines) == 4
    assert lines[0].score == ("mate", 2)

"""Positions that are wrong, odd or extreme."""

import chess
import pytest
from driver import starting_with

SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "
MOST_MOVES = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"

REJECTED = {
    "missing_king": ("fen 6k1/5ppp/8/8/8/8/8/R7 w - - 0 1", "White has no king"),
    "opponent_in_check": ("fen 4k3/8/8/8/8/8/4R3/4K3 w - - 0 1", "Black is in check"),
    "too_many_men": (
        "fen rnbqkbnr/pppppppp/pppppppp/8/8/PPPPPPPP/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        "24 men",
    ),
    "illegal_move": ("startpos moves e2e4 e7e5 e1g1 b8c6", "e1g1 at ply 3"),
    "move_in_another_alphabet": ("startpos moves \u04352\u04354", "at ply 1"),
    "moves_without_the_word": ("startpos e2e4", "expected 'moves'"),
    "moves_without_the_word_after_a_fen": (f"fen {chess.STARTING_FEN} e2e4", "expected 'moves'"),
    "move_off_the_board": ("startpos moves e2e4 joho e7e9", "e7e9 at ply 2"),
    "moves_run_together": ("startpos moves e2e4,e7e5,g1f3", "at ply 1"),
    "move_in_san": ("startpos moves e2e4 Nf6", "Nf6 at ply 2"),
    "castling_in_san": ("startpos moves O-O", "O-O at ply 1"),
    "null_move": ("startpos moves e2e4 0000", "0000 at ply 2"),
    "mistyped_rights": ("fen r3k2r/8/8/8/8/8/8/R3K2R w KQxq -", "castling rights"),
    "mistyped_clock": ("fen r3k2r/8/8/8/8/8/8/R3K2R w - - 9O 1", "half-move clock"),
    "no_board": ("fen joho", "not a FEN: 'joho'"),
    "two_starts": ("startpos fen 4k3/8/8/8/8/8/8/4K3 w - -", "either"),
    "empty_fen": ("fen", "empty"),
    "nothing": ("", "'startpos' or 'fen'"),
}


@pytest.mark.parametrize(("position", "reason"), REJECTED.values(), ids=REJECTED)
def test_a_rejected_position_stays_rejected_until_a_good_one(engine, position, reason):
    (error,) = engine.ask("position startpos moves d2d4", f"position {position}")
    assert error.startswith("info string error: ")
    assert reason in error
    for go in ("go depth 5", "go perft 1", "go searchmoves e2e4 movetime 10"):
        engine.send(go)
        assert engine.read_until("bestmove") == [
            "info string error: the last position was rejected",
            "bestmove 0000",
        ]
    assert starting_with("info string error", engine.ask("d"))
    engine.search(chess.STARTING_FEN, "depth 2")


@pytest.mark.parametrize("start", ["startpos", f"fen {chess.STARTING_FEN}"])
@pytest.mark.parametrize("unknown", ["joho", "xyzzy42"])
def test_an_unknown_word_is_skipped_wherever_it_stands(cpu_engine, start, unknown):
    words = f"{start} moves e2e4 e7e5".split()
    for place in range(len(words) + 1):
        line = " ".join(["position", *words[:place], unknown, *words[place:]])
        assert cpu_engine.ask(line) == [f"info string warning: position: ignored '{unknown}'"]
        assert cpu_engine.fen() == "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"


def test_impossible_castling_rights_are_dropped_aloud(engine):
    search = engine.search("4k3/pppp4/8/8/8/8/PPPP4/4K3 w KQkq - 0 1", "depth 8")
    assert search.notes == ["info string warning: dropped impossible castling rights: KQkq"]
    assert len(engine.perft("r4rk1/8/8/8/8/8/8/R4RK1 w KQkq - 0 1", 1)) == 25


def test_a_short_fen_gets_the_usual_ending(engine):
    short = "4k3/8/8/8/8/8/4P3/4K3 w"
    engine.search(short, "depth 5")
    assert engine.fen() == f"{short} - - 0 1"
    engine.search(short, "depth 5", moves="e1d1 e8d8")
    assert engine.fen() == "3k4/8/8/8/8/8/4P3/3K4 w - - 2 2"


def test_a_check_that_no_game_reaches_is_accepted(engine):
    fen = "7k/8/8/8/r2K3r/8/8/8 w - - 0 1"
    assert len(engine.perft(fen, 1)) == 6
    engine.search(fen, "depth 5")


def test_an_en_passant_square_without_a_pawn_is_cleared(engine):
    moves = engine.perft("4k3/8/8/3P4/8/8/8/4K3 w - e6 0 1", 1)
    assert len(moves) == 6
    assert "d5e6" not in moves


def test_an_illegal_en_passant_capture_hides_no_repetition(engine):
    fen = "4r1k1/8/8/3pP3/8/8/q7/4K3 w - d6 0 1"
    moves = "e1f1 g8h8 f1e1 h8g8 e1f1 g8h8 f1e1"
    best = engine.search(fen, "depth 8 searchmoves h8g8", moves).best
    assert (best.score, best.pv) == (("cp", 0), ["h8g8"])


def test_chess960_castling_is_not_a_king_step(engine):
    engine.set("UCI_Chess960", "true")
    moves = engine.perft("4k3/8/8/8/8/8/8/5K1R w H - 0 1", 1)
    assert len(moves) == 14
    assert {"f1g1", "f1h1"} <= moves.keys()
    moves = engine.perft("4k3/8/8/8/8/8/8/rRK5 w B - 0 1", 1)
    assert len(moves) == 5
    assert "c1b1" not in moves


@pytest.mark.parametrize(("chess960", "spelling"), [(False, "e1g1"), (True, "e1h1")])
def test_the_option_decides_how_ordinary_castling_is_spelled(engine, chess960, spelling):
    engine.set("UCI_Chess960", chess960)
    opening = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5"
    search = engine.search(chess.STARTING_FEN, f"depth 4 searchmoves {spelling}", opening, chess960)
    assert search.move == spelling


def test_the_position_with_the_most_moves(engine):
    assert len(engine.perft(MOST_MOVES, 1)) == 218
    assert engine.search(MOST_MOVES, "depth 3").best.score == ("mate", 1)
    engine.set("MultiPV", 256)
    assert len(engine.search(MOST_MOVES, "depth 2").sets[-1]) == 218


def test_a_very_long_game(engine):
    engine.search(chess.STARTING_FEN, "depth 5", SHUFFLE * 1000)
    assert engine.fen().endswith(" 4000 2001")


def test_two_pawns_that_capture_onto_one_promotion_square(engine):
    assert sum(engine.perft("3r4/2P1P3/8/8/8/8/8/K6k w - - 0 1", 5).values()) == 681382

"""The match runner's statistics, books and rules."""

import math
import random

import chess
import pytest

from matches.adjudication import ending_by_rule
from matches.book import read_openings
from matches.elo import Sprt, estimate_elo
from matches.engine import MATE_SCORE, parse_reply
from rookery.files import InputError


def test_elo_and_its_interval():
    # The mean is 0.75 with a variance of 1/32 a pair, and Elo's slope there is 926.5.
    elo = estimate_elo([0, 0, 2500, 5000, 2500])
    assert elo.value == pytest.approx(400 * math.log10(3))
    assert (elo.high - elo.low) / 2 == pytest.approx(1.96 * 926.5 / math.sqrt(320000), rel=0.01)


def test_one_sided_results_stay_finite_and_uncertain():
    elo = estimate_elo([0, 0, 0, 0, 1])
    assert math.isfinite(elo.value)
    assert elo.low < 0
    assert Sprt(0, 5).verdict([0, 0, 3, 0, 0]) is None


def test_sprt_keeps_its_error_rate():
    generator, sprt = random.Random(1), Sprt(0, 30)
    verdicts = []
    for _ in range(400):
        pairs = [0] * 5
        while not sprt.verdict(pairs):
            pairs[generator.choices(range(5), [1, 4, 6, 4, 1])[0]] += 1
        verdicts.append(sprt.verdict(pairs))
    assert 0.02 < verdicts.count("H1") / len(verdicts) < 0.08


def test_a_book_as_people_save_it(tmp_path):
    path = tmp_path / "book.epd"
    path.write_bytes(
        b"\xef\xbb\xbf# openings\r\n\r\n"
        b'  4k3/8/8/8/8/8/4P3/4K3  w - - bm e4; id "one 2";\r\n'
        b"4k3/4p3/8/8/8/8/8/4K3 b - - 3 40 ; a remark\r\n"
    )
    assert sorted(read_openings(path, False, 10, 1)) == [
        "4k3/4p3/8/8/8/8/8/4K3 b - - 3 40",
        "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1",
    ]


@pytest.mark.parametrize(
    "form",
    ["{n}. {fen}", "#{n} {fen}", '"{fen}",', "a{n},{fen},1500", "{fen}\t1500", '[FEN "{fen}"]'],
)
def test_a_book_with_a_title_numbers_and_a_total_gives_the_same_openings(tmp_path, form):
    fens = [f"4k3/8/8/8/8/8/{rank}/4K3 w - -" for rank in ("P7", "1P6", "2P5", "3P4", "4P3")]
    clean, saved = tmp_path / "clean.epd", tmp_path / "saved.epd"
    clean.write_text("\n".join(fens))
    lines = [form.format(n=n, fen=fen.replace("-", "\u2013")) for n, fen in enumerate(fens, 1)]
    saved.write_text("\n".join(["My book", "Name,FEN", *lines, f"#{fens[0]}", ",,", "Total,,5"]))
    assert read_openings(saved, False, 9, 1) == read_openings(clean, False, 9, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_book_in_any_encoding(tmp_path, encoding):
    path, fen = tmp_path / "book.epd", "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"
    path.write_bytes(f"# Réti\r\n{fen}\r\n".encode(encoding))
    assert read_openings(path, False, 9, 1) == [fen]


def test_the_moves_of_an_opening_are_played(tmp_path):
    path = tmp_path / "book.epd"
    path.write_text("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 moves e2e4 Kd7")
    assert read_openings(path, False, 1, 1) == ["8/3k4/8/8/4P3/8/8/4K3 w - - 1 2"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no positions"),
        ("1. e4 e5", "book.epd:2: this is PGN"),
        ("8/8/8/4P3/4K3 w - -\n4k3/8/8/8/8/8/4P3/4K3 w - -", "book.epd:2: "),
        ("4\0k\0", "not UTF-8"),
        ("8/8/8/8/8/8/4P3/4K3 w - -", "book.epd:2: illegal position"),
        ("R5k1/5ppp/8/8/8/8/8/6K1 b - -", "already over"),
        ("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq -", "--chess960"),
    ],
)
def test_a_bad_book(tmp_path, line, message):
    path = tmp_path / "book.epd"
    path.write_text(f"\n{line}\n")
    with pytest.raises(InputError, match=message):
        read_openings(path, False, 10, 1)


@pytest.mark.parametrize(
    ("fen", "moves", "reason"),
    [
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 90", "Ra8", "checkmate"),
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 90", "Ra7", "fifty moves"),
        ("k7/8/2Q5/8/8/8/8/6K1 w - - 0 1", "Qc7", "stalemate"),
        ("k7/8/8/8/8/8/6p1/6K1 w - - 0 1", "Kxg2", "insufficient material"),
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 " * 2, "threefold repetition"),
    ],
)
def test_games_end_by_rule(fen, moves, reason):
    board = chess.Board(fen)
    for move in moves.split():
        assert ending_by_rule(board) is None
        board.push_san(move)
    assert ending_by_rule(board).reason == reason


def test_mate_scores():
    assert parse_reply("bestmove e2e4", "info score mate 3", 0).score == MATE_SCORE - 3
    assert parse_reply("bestmove e2e4", "info score mate -3", 0).score == 3 - MATE_SCORE
    assert parse_reply("bestmove e2e4", "", 0).score is None

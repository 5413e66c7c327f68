"""What rookery-annotate makes of PGN, given the engine's answers."""

import random
import re

import chess
import pytest

from annotate_support import (
    SCHOLARS_MATE,
    assert_nothing_lost,
    assert_same_games,
    by_ply,
    erratic,
    read_games,
    run_fixture,  # noqa: F401
)
from rookery.annotation import searcher
from rookery.annotation.score import Score
from rookery.annotation.tokens import MAX_GAME_SIZE
from rookery.files import InputError

BOM = b"\xef\xbb\xbf"
MATING, MATED = Score(1, 3), Score(-1, 2)
RICH = b"""% exported by hand
[Event "Caf\xe9 \\"Z\xfcrich\\""]

[White "M\xfcller"]
[Black "?"]
[Result "*"]

{Before  the game,
\tin two lines } 1.e4 $1 {[%clk 0:03:00]} {} e5!? ; to the end } of the line
2. Nf3 (2. f4 {gambit [%cal Gf4e5]} exf4 $14 (2... d5 $1) 3. Nf3) ({or} 2. Nc3) Nc6
%skip 3. Qh5 {
3. Bb5 {[%eval 0.3] [%clk 0:02:58]} a6 $146 {

[Diagram "after a blank line"] \x85\xa0} 4. O-O * {after the result}
"""
BEFORE_FIRST_RELEASE = b"""[Event "Club night"]

1. f3 {[%clk 0:03:00]} e5 2. Kf2! (2. e4 Bc5) Qh4+ 3. Ke3 Qe4+ 4. Kxe4 *
"""
FIRST_RELEASE = b"""[Event "Club night"]
[RookeryAnnotation "version 1, nodes 5000"]
[RookeryWhiteAccuracy "52.7"]
[RookeryBlackAccuracy "19.9"]

1. f3? {[%eval -0.87,6]} {[%clk 0:03:00]}
{Rookery: Mistake, +0.39 to -0.87. Nf3 was best.} (1. Nf3 d5 2. d4 c5 3. c4
cxd4 {Rookery: +0.39}) 1... e5 {[%eval -0.81,6]} 2. Kf2! {[%eval -1.46,6]}
(2. e4 Bc5) 2... Qh4+?! {[%eval -0.63,7]}
{Rookery: Inaccuracy, -1.46 to -0.63. d5 was best.} (2... d5 3. e3 Be7 4. c4
dxc4 5. Bxc4 {Rookery: -1.46}) 3. Ke3?? {[%eval #-1,100]}
{Rookery: Blunder, -0.63 to #-1. g3 was best.} (3. g3 Qd8 4. e3 d5 5. d4 exd4
6. exd4 Nc6 {Rookery: -0.63}) 3... Qe4+?? {[%eval 12.40,6]}
{Rookery: Blunder, #-1 to +12.40. Qd4# was best.} (3... Qd4# {Rookery: #-1})
4. Kxe4 {[%eval 9.63,6]} *
"""


def test_the_whole_output(run):
    # The better line is short, since the stand-in's is.
    assert run(SCHOLARS_MATE, by_ply(20, 30, 30, 25, 25, -10, 900)).pgn.decode() == (
        SCHOLARS_MATE.decode().partition("\n\n")[0] + "\n"
        '[RookeryAnnotation "version 1, nodes 1"]\n'
        '[RookeryWhiteAccuracy "94.5"]\n'
        '[RookeryBlackAccuracy "38.7"]\n\n'
        "1. e4 {[%eval 0.30,9]} 1... e5 {[%eval 0.30,9]} 2. Bc4 {[%eval 0.25,9]}\n"
        "2... Nc6 {[%eval 0.25,9]} 3. Qh5 {[%eval -0.10,9]} 3... Nf6?? {[%eval 9.00,9]}\n"
        "{Rookery: Blunder, -0.10 to +9.00. Nge7 was best.} (3... Nge7 {Rookery: -0.10})\n"
        "4. Qxf7# 1-0\n"
    )


@pytest.mark.parametrize(
    ("before", "after", "mark"),
    [
        (0, -54, ""),
        (0, -55, "?!"),
        (0, -110, "?!"),
        (0, -111, "?"),
        (0, -168, "?"),
        (0, -169, "??"),
        # As Lichess marked them in an exported game.
        (99, 31, "?!"),
        (26, -87, "?"),
        (548, 289, "?"),
        (-140, -451, "??"),
        (1200, 300, "??"),
        (-300, -1500, "??"),
        (2000, 900, ""),
        (0, 300, ""),
        (MATING, 700, "??"),
        (MATING, 701, "?"),
        (MATING, 999, "?"),
        (MATING, 1000, "?!"),
        (MATING, 20000, "?!"),
        (MATING, -1500, "??"),
        (MATING, MATED, "??"),
        (MATING, Score(1, 9), ""),
        (1500, MATED, "??"),
        (-700, MATED, "??"),
        (-701, MATED, "?"),
        (-999, MATED, "?"),
        (-1000, MATED, "?!"),
        (Score(-1, 9), MATED, ""),
        (MATED, -500, ""),
        (500, MATING, ""),
    ],
)
def test_marks_follow_the_rules_of_lichess_for_either_side(run, before, after, mark):
    assert f"e4{mark} " in run("1. e4 *", by_ply(before, after)).movetext
    before, after = (
        score.pov(chess.BLACK) if isinstance(score, Score) else -score for score in (before, after)
    )
    assert f"e5{mark} " in run("1. e4 e5 *", by_ply(before, before, after)).movetext


def test_the_engines_own_move_is_never_marked(run):
    result = run("1. Nh3 *", by_ply(0, -900))
    assert "?" not in result.movetext
    assert b'[RookeryWhiteAccuracy "100.0"]' in result.pgn
    assert b"BlackAccuracy" not in result.pgn


def test_mates_are_from_whites_side(run):
    assert "e4?? {[%eval #-2,9]} {Rookery: Blunder, #3 to #-2." in (
        run("1. e4 *", by_ply(MATING, MATED)).movetext
    )


@pytest.mark.parametrize("ending", ["1/2-1/2", "*", "", "1-0", "81. g4 *"])
def test_reaching_the_fiftieth_move_costs_the_defender_nothing(run, ending):
    result = run(
        f'[FEN "8/8/3k4/8/8/8/6P1/R3K3 b - - 99 80"] 80... Kd5 {ending}',
        lambda board: Score(0 if board.halfmove_clock == 99 else 500),
    )
    assert "?" not in result.movetext
    assert b'BlackAccuracy "100.0"' in result.pgn
    assert ("Kd5 {[%eval 0.00" in result.movetext) == (ending in ("1/2-1/2", "*", ""))


@pytest.mark.parametrize(
    ("fen", "move", "written"),
    [
        ("8/8/3k4/8/8/8/6P1/R3K3 w - - 99 80", "Ra2", "Ra2?? {[%eval 0.00"),
        ("8/8/3k4/8/8/8/6P1/R3K3 w - - 98 80", "Ra2", "Ra2 {[%eval 5.00"),
        ("4k3/8/4K3/8/8/8/8/R7 w - - 99 80", "Ra8#", "Ra8# *"),
        ("8/6P1/3k4/8/8/8/8/4K3 w - - 0 80", "g8=B", "g8=B?? {[%eval 0.00"),
    ],
)
def test_letting_a_win_end_in_a_draw_by_rule_is_a_blunder(run, fen, move, written):
    assert written in run(f'[FEN "{fen}"] {move} *', by_ply(500)).movetext


def test_a_repetition_that_nobody_claims_costs_neither_side(run):
    pgn = "1. Nc3 Nc6 2. Nb1 Nb8 3. Nc3 Nc6 4. Nb1 Nb8 5. e4 *"
    assert "Nb8?" not in run(pgn, by_ply(*[0] * 8, 500)).movetext
    assert "Nb8?" not in run(pgn, by_ply(-500)).movetext


def test_repeating_in_a_won_position_is_a_blunder(run):
    result = run("1. Nc3 Nc6 2. Nb1 Nb8 3. Nc3 Nc6 4. Nb1 Nb8 1/2-1/2", by_ply(-500))
    assert re.findall(r"\S+\?", result.movetext) == ["Nb8??"]
    assert result.engine.requests[-1].endswith(" moves" + " b1c3 b8c6 c3b1 c6b8" * 2)


@pytest.mark.parametrize("start", [b"", BOM])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_everything_is_kept(run, start, newline):
    pgn = start + RICH.replace(b"\n", newline)
    result = run(pgn, erratic)
    if start:  # the mark says UTF-8, so the rest is made to agree
        pgn = start + pgn.removeprefix(start).decode("cp1252").encode()
    assert not result.faults
    assert b"was best" in result.pgn
    assert result.pgn.startswith(pgn[: pgn.index(b'"*"]')])
    assert set(re.findall(rb"\r\n|\r|\n", result.pgn)) == {newline}
    lines = result.pgn.split(newline)
    assert b"%skip 3. Qh5 {" in lines
    assert any(line.endswith(b"; to the end } of the line") for line in lines)
    assert_nothing_lost(pgn.replace(b"%skip 3. Qh5 {", b""), result.pgn)
    assert_same_games(pgn, result.pgn)
    assert result.pgn.count(b"[%eval") == 7


def test_a_second_run_replaces_the_first(run):
    first = run(RICH + SCHOLARS_MATE + b"1. d4 d5 *", erratic).pgn
    assert run(first, erratic).pgn == first
    assert run(first).pgn == run(RICH + SCHOLARS_MATE + b"1. d4 d5 *").pgn


@pytest.mark.parametrize("glyph", ["??", "!", " $4", " $1", " \\$2"])
def test_someone_elses_mark_stays_alone_and_survives(run, glyph):
    first = run(f"1. e4{glyph} *", by_ply(0, -900))
    assert first.movetext.startswith(f"1. e4{glyph} {{[%eval -9.00,9]}} {{Rookery's view: Blunder")
    assert run(first.pgn).movetext == f"1. e4{glyph} {{[%eval 0.00,9]}} *"


def test_edits_to_an_earlier_run_are_kept(run):
    first = run("1. e4 *", by_ply(0, -900)).pgn
    edited = first.replace(b"e4??", b"e4!").replace(b"(1. Nh3", b"(1. Nh3 {really?}")
    assert run(edited).movetext == "1. e4! {[%eval 0.00,9]} (1. Nh3 {really?} {Rookery: 0.00}) *"


@pytest.mark.parametrize(
    ("notes", "tag"),
    [
        (" {[%eval 0.31,40]}", b'[RookeryKeptEvals "1-2 4"]'),
        (" {[%eval #-3,40]} {why?}", b'[RookeryKeptEvals "1-2 4"]'),
        ("? {Rookery: Mistake, +0.30 to -1.00. d4 was best.}", b'[RookeryKeptVerdicts "1-2 4"]'),
    ],
)
def test_the_users_notes_in_our_form_survive_every_run(run, notes, tag):
    pgn = f"1. e4{notes} e5{notes} 2. d4 d5{notes} *".encode()
    first = run(pgn, erratic)
    second = run(first.pgn)
    for result in (first, second):
        assert tag in result.pgn
        assert_nothing_lost(pgn, result.pgn)
        assert result.pgn.count(b"[%eval") == 4
    assert second.pgn == run(pgn).pgn


def test_an_evaluation_added_beside_ours_is_kept(run):
    edited = run("1. e4 *").pgn.replace(b"e4 ", b"e4 {[%eval 0.31,40]} ")
    assert b"{[%eval 0.31,40]}" in run(run(edited).pgn).pgn


def test_the_first_releases_output_is_annotated_afresh(run):
    result = run(FIRST_RELEASE, by_ply(0, 0, -200))
    assert result.pgn == run(BEFORE_FIRST_RELEASE, by_ply(0, 0, -200)).pgn
    assert_nothing_lost(BEFORE_FIRST_RELEASE, result.pgn)


def test_an_unknown_version_is_left_alone(run):
    pgn = FIRST_RELEASE.replace(b"version 1", b"version 12")
    result = run(pgn)
    assert result.pgn == pgn
    assert result.faults == [(1, "its annotations have the unknown version '12'")]


def test_nothing_piles_up_after_another_program_has_saved_the_game(run):
    first = run(SCHOLARS_MATE, erratic).pgn
    saved = str(read_games(first)[0])
    for pgn in (saved, saved.replace("} {", "")):
        second = run(pgn, erratic).pgn
        for text in (b"[%eval", b"was best", b"(", b"Accuracy"):
            assert second.count(text) == first.count(text) > 0


def test_a_line_that_is_already_there_is_not_repeated(run):
    assert run("1. e4 (1. Nh3 e5) *", by_ply(0, -900)).movetext.endswith("best.} (1. Nh3 e5) *")


@pytest.mark.parametrize(
    "movetext",
    [
        "1.e4 e6 2.e5 d5 3.exd6 Nf6 4.Nf3 Bxd6 5.Be2 O-O 1/2-1/2",
        "e4 e6 e5 d5 exd6 Nf6 Nf3 Bxd6 Be2 0-0",
        "1 e4 e6 2 e5 d5 3 exd6 e.p. Nf6 N 4 Nf3 +/- Bxd6 = 5 Be2 O-O ½-½",
        "1. e2-e4 1. ... e7e6 2. e5 2… d5 3. exd6e.p. ♞f6 4.\u00a0♘f3 Bd6 5. Be2 e8g8 ± *\x1a",
        "1.e4{a}e6(1...e5 1-0)2.e5$1 d5!?3.exd6 Nf6 4.Nf3 Bxd6 5.Be2 O-O*",
    ],
)
def test_moves_as_people_type_them(run, movetext):
    result = run(movetext)
    assert not result.faults
    assert len(result.tasks) == 1
    assert result.engine.requests[-1].endswith(" f1e2 e8h8")
    assert_nothing_lost(movetext.replace("\u00a0", " ").encode(), result.pgn)
    assert run(result.pgn).pgn == result.pgn


@pytest.mark.parametrize("null", ["--", "Z0", "0000"])
def test_a_null_move_is_kept_and_not_judged(run, null):
    result = run(f"1. e4 {null} 2. d4 *", by_ply(0, 0, 900))
    assert f"1... {null} {{[%eval 9.00,9]}} 2. d4" in result.movetext
    assert "moves" not in result.engine.requests[2]


@pytest.mark.parametrize(
    ("variant", "rights"),
    [('[Variant "Chess960"]', "Kk"), ('[Variant "fischerandom"]', "Hh"), ("", "Hh")],
)
def test_chess960_from_a_position(run, variant, rights):
    fen = f"5k1r/7p/8/8/8/8/7P/5K1R b {rights} - 0 23"
    result = run(f'{variant}[FEN "{fen}"]\n\n23... O-O+ 24. Kg1 *')
    assert result.engine.requests[-1].endswith(" b Kk - 0 23 moves f8h8 f1g1")


def test_impossible_castling_rights_do_not_become_chess960s(run):
    result = run('[FEN "r4rk1/8/8/8/8/8/8/R4RK1 w KQkq - 0 1"]\n\n1. Kh1 *')
    assert result.engine.requests[0].endswith(" w - - 0 1")


@pytest.mark.parametrize(
    "between", [b"", b"\n", b" ", b"\n\n\n", b"\n" + BOM, b"\n\n; next\n", b" {end}\n"]
)
def test_games_are_told_apart(run, between):
    result = run(between.join([SCHOLARS_MATE.rstrip()] * 2))
    assert not result.faults
    assert [len(list(game.mainline())) for game in read_games(result.pgn)] == [7, 7]
    assert BOM not in result.pgn


def test_games_without_moves_are_left_alone(run):
    pgn = BOM + b'[Event "A"]\n\n *\n\n[Event "B"]\n\n[Event "C"]\n\n{text} 1-0\n\n{the end}\n'
    result = run(pgn)
    assert result.pgn == pgn
    assert [task.record.tag("Event") for task in result.tasks] == ["A", "B", "C", ""]
    assert not result.faults


@pytest.mark.parametrize(
    ("tags", "moves", "line", "reason"),
    [
        ("", "1. e4 e5\n2. Ke3 *", 4, "2. Ke3 is illegal"),
        ("", "1. d4 d5 2. Nf3 Nf6 3. Nd2 *", 3, "3. Nd2 is ambiguous"),
        ("", "1. e4 resigns *", 3, "'resigns' is not a move"),
        ("", "1. e4 f5 2. Qh5+ -- *", 3, "2... -- is a null move in check"),
        ("", "1. e4\n{oops e5 *", 4, "a comment is never closed"),
        ("", "1. e4 (1. d4\nd5 *", 3, "a variation is never closed"),
        ("", "1. e4 ) *", 3, "a ')' closes no variation"),
        ('[Site "x]', "1. e4 *", 1, "a tag is malformed"),
        ('[Variant "Atomic"]', "1. e4 *", 1, "the variant 'Atomic' is not chess or Chess960"),
        ('[FEN "8/8 w"]', "1. e4 *", 1, "the FEN tag is not understood"),
        ('[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]', "1. Ka2 *", 1, "Black does not have exactly one"),
        ('[FEN "k7/8/8/8/8/8/8/RK6 w - - 0 1"]', "1. Kb2 *", 1, "not to move is in check"),
    ],
)
def test_a_broken_game_passes_through_between_good_ones(run, tags, moves, line, reason):
    broken = f'[Event "Broken"]{tags}\n\n{moves}\n\n'.encode()
    result = run(SCHOLARS_MATE + b"\n" + broken + SCHOLARS_MATE + b" {note}")
    [(fault_line, message)] = result.faults
    assert fault_line == 7 + line
    assert reason in message
    good = run(SCHOLARS_MATE).pgn
    assert result.pgn.startswith(good + b"\n" + broken + good)


def test_damaged_files_lose_nothing(run):
    generator = random.Random(1)
    for _ in range(40):
        pgn = bytearray(SCHOLARS_MATE + b"\n" + RICH)
        for _ in range(generator.randint(1, 3)):
            place = generator.randrange(len(pgn))
            pgn[place : place + generator.randint(0, 6)] = generator.choices(
                b'{}()[]";%$!?*.1 \n\r\xff', k=generator.randint(0, 2)
            )
        first = run(bytes(pgn), erratic).pgn
        remaining = iter(b"".join(first.split()))
        assert all(byte in remaining for byte in b"".join(pgn.split())), pgn
        assert run(first, erratic).pgn == first, pgn


def test_deep_variations_and_endless_games(run):
    assert not run("1. e4 " + "(1. d4 " * 3000 + ")" * 3000).faults
    result = run("Nf3 Nf6 Ng1 Ng8 " * 60)
    assert result.pgn.count(b"[%eval") == 240
    assert max(map(len, result.engine.requests)) < 1100


def test_a_late_repetition_is_asked_with_its_history(run):
    result = run("Nf3 Nf6 Ng1 Ng8 " * 8 + "e4 Nf6 Nf3 Ng8 Ng1")
    assert result.engine.requests[-1].endswith(" b KQkq - 0 17 moves g8f6 g1f3 f6g8 f3g1")


@pytest.mark.parametrize(
    ("pgn", "reason"),
    [
        (SCHOLARS_MATE.decode().encode("utf-16-le"), "games.pgn:1: not text"),
        (SCHOLARS_MATE.decode().encode("utf-16")[:-1], "games.pgn: damaged UTF-16"),
        (b" " * (MAX_GAME_SIZE + 1), "games.pgn:1: a game is longer"),
        (b"\n{" + (b"x" * 1023 + b"\n") * 9000, "games.pgn:2: a game is longer"),
    ],
    ids=["unmarked utf-16", "cut utf-16", "line", "comment"],
)
def test_refusals(run, pgn, reason):
    with pytest.raises(InputError, match=reason):
        run(pgn)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_gives_what_utf8_gives(run, encoding):
    text = '\ufeff[White "Réti"]\r\n\r\n1. Nf3 {♞ 😀} d5 *\r\n'
    result = run(text.encode(encoding))
    assert "{♞ 😀}".encode() in result.pgn
    assert result.pgn == run(text.encode()).pgn


@pytest.mark.parametrize("remembered", [1000, 0])
def test_shared_openings_are_asked_once(run, monkeypatch, remembered):
    monkeypatch.setattr(searcher, "MAX_REMEMBERED", remembered)
    games = ["1. e4 e5 2. Nf3 *\n", "1. d4 *\n", "1. e4 e5 2. f4 *\n"]
    result = run("".join(games), erratic)
    assert len(result.engine.requests) == (6 if remembered else 10)
    assert result.pgn == b"\n".join(run(game, erratic).pgn for game in games)

"""How rookery-annotate reads PGN as people type it, and where it finds each game."""

import tracemalloc

import pytest

from annotate_support import (
    SCHOLARS_MATE,
    assert_nothing_lost,
    erratic,
    read_games,
    run_fixture,  # noqa: F401
)
from rookery.annotation.game import MAX_PLIES
from rookery.annotation.pipeline import Task, TaskQueue
from rookery.annotation.records import Record
from rookery.annotation.tokens import MAX_GAME_SIZE

GAME = SCHOLARS_MATE.decode()
PAWNS = "4k3/pppp4/8/8/8/8/PPPP4/4K2R w K - 0 1"


def lengths(result):
    """The plies of each game, or None for a broken one."""
    games = [task for task in result.tasks if task.record.is_game()]
    return [None if task.fault else task.record.plies for task in games]


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_tag_names_mean_the_same_in_any_case(run, case):
    result = run(f'[{case("FEN")} "{PAWNS}"] [{case("White")} "Réti"] 1. d4 d5')
    assert result.engine.requests[0] == PAWNS
    assert '"white":{"name":"Réti"' in result.html
    [(_, message)] = run(f'[{case("Variant")} "Atomic"] 1. d4 d5').faults
    assert "'Atomic' is not chess" in message
    for name in (b"RookeryAnnotation", b"RookeryWhiteAccuracy"):
        recased = result.pgn.replace(name, case(name.decode()).encode())
        assert run(recased).pgn == result.pgn


@pytest.mark.parametrize(
    "mark", ["ep", " ep", "e.p.", "e.p", " e.p", " e. p.", "e. p.", "EP", " E.P.", " (e.p.)"]
)
@pytest.mark.parametrize("check", ["{}", "+{}", "{}+", "{}!"])
def test_en_passant_as_people_type_it(run, mark, check):
    result = run(f"1. e4 a6 2. e5 d5 3. exd6{check.format(mark)} cxd6", erratic)
    assert result.engine.requests[-1].endswith(" e5d6 c7d6")
    assert run(result.pgn, erratic).pgn == result.pgn


@pytest.mark.parametrize(
    ("words", "uci"),
    [
        ("g8=N g8N g8n g8(N) g8=(N) g8/N g7-g8N", "g7g8n"),
        ("O-O 0-0 o-o OO O\u2013O 0-0+", "e1h1"),
        ("Nxe5 N:e5 N\u00d7e5 nxe5 ne5 Nxe5++ Nxe5† Nxe5+- Nxe5±", "f3e5"),
        ("b4 Pb4 b2b4", "b2b4"),
        ("Bb4 bb4", "d2b4"),
        ("bxa3", "b2a3"),
        ("bc3 bxc3", "d2c3"),
    ],
)
def test_other_spellings_of_a_move(run, words, uci):
    for word in words.split():
        result = run(f'[FEN "8/6P1/1k6/4p3/8/p4N2/1P1B4/4K2R w K - 0 1"] 1. {word} *')
        assert not result.faults
        assert result.engine.requests[-1].endswith(f" moves {uci}"), word


@pytest.mark.parametrize(
    "text",
    [
        "My games",
        "Club championship 2024\n======================",
        "# Round 3: Müller - Smith (1-0) {draft",
        "1. Smith - Jones 1-0",
        "2024",
        "*** Sicilian, 1. e4 c5 ***",
        "1.e4 repertoire for White",
        "1. e4 c5: the Sicilian",
        "d4 games (2024)",
        "Total: 2 games",
        "(exported on 1.2.2024)",
        "[pgn]",
        "```",
        "-----",
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("game", [GAME.strip(), "1. d4 d5 *"])
def test_text_around_the_games_becomes_a_comment(run, text, gap, game):
    pgn = gap.join([text, game, text, game, text])
    result, clean = run(pgn, erratic), run(gap.join([game, game]), erratic)
    assert lengths(result) == lengths(clean)
    assert result.html == clean.html
    assert list(map(str, read_games(result.pgn))) == list(map(str, read_games(clean.pgn)))
    assert result.pgn.count(f"; {text.splitlines()[0]}".encode()) == 3
    assert run(result.pgn, erratic).pgn == result.pgn


@pytest.mark.parametrize(
    "text",
    [
        "1. Sf3 Sf6",
        "1. e4 oops *",
        "1. e4 oops {a note}",
        "1. e4 e5 2. Nf3 oops",
        "1. e9 e5 2. Nf3",
        "1. P-K4 P-K4 2. N-KB3 N-QB3",
        "Game 1: 1. e4 e5 2. Nf3",
        f"{PAWNS}\n1. d4 d5",
        f'FEN "{PAWNS}"]\n1. d4 d5',
        "1. e4 e5\n\nNx3 Nc6",
    ],
)
def test_a_broken_game_is_not_taken_for_a_title(run, text):
    assert lengths(run(text)) == [None]


@pytest.mark.parametrize(
    ("pgn", "expected"),
    [
        ("1. e4 e5\n\n1. Nf3 Nf6", [2, 2]),
        ("1. e4 e5\n1.Nf3 Nf6", [2, 2]),
        ("1 e4 e5 2 d4 {open}\r\n\r\n1 Nf3", [3, 1]),
        ("1. e4\n\n1. d4", [1, 1]),
        ('[Event "a"]\n\n1. e4 e5\n\n1. Nf3 Nf6', [2, 2]),
        ("Game 1\n1. e4 e5\n\nGame 2\n1. Nf3 Nf6\n\nThe end", [2, 2]),
        ("1. e4 e5 1 - 0 Black resigned\n1. Nf3 Nf6 1:0", [2, 2]),
        (f'[Event "a"]\n[FEN "{PAWNS}"]\n[Event "b"]\n1. e4', [0, 1]),
        ("1. e4 e5\n\n2. Nf3 Nf6", [4]),
        ("1. e4\n1. e5\n2. Nf3", [3]),
        ("1. e4\n\n1. ... e5", [2]),
        ("1. e4 e5 (\n\n1. Nf3 Nf6) 2. d4", [3]),
        ("1. e4 e5 {as in\n\n1. Nf3 Nf6} 2. d4", [3]),
        ('1. e4 {compare\n\n[Event "b"]\n\n1. d4 *} e5', [2]),
        ("1. e4 {sad :-{ face} e5", [2]),
    ],
)
def test_games_without_results_are_told_apart(run, pgn, expected):
    result = run(pgn)
    assert lengths(result) == expected
    assert_nothing_lost(pgn.encode(), result.pgn)
    assert run(result.pgn).pgn == result.pgn


def test_a_comment_above_a_game_stays_with_it(run):
    games = read_games(run("1. e4 e5\n\n{The Réti} 1. Nf3").pgn)
    assert [bool(game.comments) for game in games] == [False, True]


@pytest.mark.parametrize(
    ("pgn", "expected", "line", "reason"),
    [
        (
            '[Event "a"]\n1. e4 {oops e5 *\n[Event "b"]\n1. d4 {fine} d5 *',
            [None, 2],
            2,
            "never closed",
        ),
        ('1. e4 {oops\ne5\n [white "b"]\n{fine} 1. d4 d5 *', [None, 2], 1, "never closed"),
        ("1. e4 {oops e5 *\n\n1. d4 {fine} d5 *\n1. c4", [None, 2, 1], 1, "never closed"),
        ("1. e4 {oops e5 *\n1. d4 d5 *\n1. c4 *", [None, 2, 1], 1, "never closed"),
        ('1. e4 {oops e5 * [Event "b"] 1. d4 {fine} d5 *', [None], 1, "never closed"),
        ("1. e4 {oops e5 2. Nf3!\n{fine} d5 *", [None], 1, "never closed"),
        ("1. e4 e5 1. Nf3 Nf6", [None], 1, "the move numbers start again"),
        ("e4 e5\n\nNf3 Nf6", [None], 3, "a move without a number follows a blank line"),
        ("1. e4 e5 2. d4 d5 3. c4 c5\n\n2. Nf3", [6, None], 3, "begins at move 2"),
        ("1. e4 e5\n\nAnd then:\n2. Nf3", [2, None], 4, "begins at move 2"),
        (f'[Site "a] [FEN "{PAWNS}"] 1. d4', [None], 1, "a tag is malformed"),
        ('[Variant "Standard"]\n[variant "Atomic"] 1. d4', [None], 2, "two different values"),
    ],
)
def test_two_games_never_become_one_in_silence(run, pgn, expected, line, reason):
    result = run(pgn)
    assert lengths(result) == expected
    [(fault_line, message)] = result.faults
    assert fault_line == line
    assert reason in message
    assert "".join(task.record.text() for task in result.tasks) == pgn
    assert all(task.record.text().encode() in result.pgn for task in result.tasks if task.fault)


def test_a_lost_brace_does_not_reach_the_size_limit_through_later_games(run):
    game = f'[Site "{"x" * (MAX_GAME_SIZE // 4)}"]\n1. d4 *\n'
    result = run("1. e4 {oops *\n" + game * 5 + "1. e5")
    assert lengths(result) == [None, 1, 1, 1, 1, 1, None]
    assert [line for line, _ in result.faults] == [1, 12]


@pytest.mark.parametrize(
    ("form", "unit", "size"),
    [
        ('[Event "{}"] 1. e4', "x", 10**6),
        ('[Event "{}"] 1. e4', '\\"', 10**5),
        ('[Event "{}"] 1. e4', 'a"', 10**6),
        ('[Event "{}', "x", 10**6),
        ("{}\n1. e4", "title ", 10**5),
        ("1. e4 {{{}}}", "word\n", 10**5),
        ("1. e4 {}", "$1 ", 10**5),
        ("1. e4 {}", "\n", 10**5),
        ("1. e4 {}", "(1. d4 d5 2. c4 e6 3. Nc3 Nf6 {solid})\n", 10**5),
        ("{}", "Nf3 Nf6 Ng1 Ng8 ", 5 * MAX_PLIES),
    ],
)
def test_memory_is_in_proportion_to_the_input(run, form, unit, size):
    pgn = form.format(unit * (size // len(unit)))
    tracemalloc.start()
    try:
        run(pgn)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 80 * size


def test_one_huge_game_fills_the_queue():
    tasks = TaskQueue()
    tasks.put(Task(Record("small", size=1000)))
    assert not tasks.full()
    tasks.put(Task(Record("huge", size=MAX_GAME_SIZE)))
    assert tasks.full()
    assert [tasks.get().record.source for _ in range(2)] == ["small", "huge"]
    assert tasks.empty()

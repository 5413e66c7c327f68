"""Which positions rookery-annotate searches again, and what it concludes from the lines."""

import chess
import pytest

from annotate_support import (
    by_ply,
    erratic,
    read_games,
    run_fixture,  # noqa: F401
    scripted_lines,
)
from rookery.annotation.consequences import consequences
from rookery.annotation.score import Score
from rookery.annotation.settings import Pass

MATING, MATED = Score(1, 3), Score(-1, 2)


def marks(moves):
    return [move["mistake"]["mark"] if move["mistake"] else "" for move in moves]


def test_a_sacrifice_that_a_deeper_search_accepts_is_not_marked(run):
    result = run("1. e4 e5 2. d4 d5 *", by_ply(0, 0, 0, -300), deep=by_ply(0))
    assert marks(result.games[0]["moves"]) == ["", "", "", ""]
    assert len(result.engines[Pass.DEEP].requests) == 2


def test_a_deeper_score_that_makes_the_next_move_suspect_has_it_checked_too(run):
    pgn, first = "1. e4 e5 2. d4 *", by_ply(0, -50)
    assert marks(run(pgn, first, deep=by_ply(0, -400)).games[0]["moves"]) == ["??", "", ""]
    assert marks(run(pgn, first, deep=by_ply(0, -400, -50)).games[0]["moves"]) == ["??", "??", ""]


def test_a_blunder_that_the_first_pass_would_play_is_found(run):
    deep = scripted_lines({"": [(0, "e4")], "Nh3": [(-400, "e5")]})
    assert "Nh3??" in run("1. Nh3 *", by_ply(0, -400), deep=deep).movetext


@pytest.mark.parametrize(
    ("other", "new_positions"),
    [
        ("1. c4 e6 2. d4 Nf6 3. Nc3", 2),  # it transposes with a pawn move
        ("1. d4 e6 2. c4 Nf6 3. Nf3", 1),
        ("1. d4 e6 2. c4 Nf6 3. Nc3 Ng8 4. Nb1 Nf6 5. Nc3", 4),  # now they would be repetitions
        ("1. d4 Nf6 2. c4 e6 3. Nc3", 4),  # with another count towards fifty moves
    ],
)
def test_a_position_is_asked_again_only_if_its_history_differs(run, other, new_positions):
    result = run(f"1. d4 e6 2. c4 Nf6 3. Nc3 *\n{other} *")
    assert len(result.engine.requests) == 6 + new_positions


@pytest.mark.parametrize(
    ("opening", "best", "played", "scores", "told"),
    [
        (
            "e4 e5",
            "Nf3",
            "Ba6 Nxa6 Nf3",
            (30, -400),
            "Loses a bishop. Turns a level position into a loss.",
        ),
        ("e4 e5 Qh5 Nc6", "Bc4", "Qxe5+ Nxe5 d4", (-100, -900), "Loses a queen for a pawn."),
        (
            "e4 e5 Nf3 Qh4",
            "Nxh4 d6",
            "d3 Qe7",
            (900, 40),
            "Misses the win of a queen. Turns a win into a level position.",
        ),
        ("e4 e5 Nf3 Nc6 Bb5 a6", "Ba4", "Bxc6 dxc6 d3", (30, -40), ""),
        ("e4 d5", "e5", "Nc3 dxe4", (30, -40), ""),  # the line stops before the recapture
        (
            "e4 e5",
            "Nf3",
            "Ba6 Nxa6",
            (MATING, MATED),
            "Misses mate in 3. Allows mate in 2. Turns a win into a loss.",
        ),
    ],
)
@pytest.mark.parametrize("mirrored", [False, True])
def test_what_a_mistake_did(opening, best, played, scores, told, mirrored):
    board = chess.Board()
    for san in opening.split():
        board.push_san(san)

    def line(moves):
        ahead = board.copy()
        ucis = [ahead.push_san(san).uci() for san in moves.split()]
        return [
            uci.translate(str.maketrans("12345678", "87654321" if mirrored else "12345678"))
            for uci in ucis
        ]

    before, after = (score if isinstance(score, Score) else Score(score) for score in scores)
    start = board.mirror() if mirrored else board
    found = consequences(start, line(best), line(played), before, after)
    assert " ".join(text for _, text in found) == told


@pytest.mark.parametrize(("second", "only_moves"), [(300, ["d5"]), (100, [])])
def test_only_moves_leave_out_recaptures(run, second, only_moves):
    lines = {"e4": [(0, "d5"), (second, "e5")], "e4 d5 exd5": [(0, "Qxd5"), (300, "e5")]}
    [game] = run("1. e4 d5 2. exd5 Qxd5 *", scripted_lines(lines)).games
    assert [move["san"] for move in game["moves"] if move["only_move"]] == only_moves


@pytest.mark.parametrize(
    ("best", "second", "player", "count"),
    [
        (-500, 0, None, 1),
        (-500, 0, 'b "x"', 1),
        (-500, 0, "A", 0),
        (-500, -300, None, 0),
        (-180, 0, None, 0),
    ],
)
def test_a_puzzle_is_a_missed_win_with_one_solution(run, best, second, player, count):
    lines = scripted_lines({"e4": [(best, "c5 Nf3"), (second, "e6")]})
    result = run('[White "A"] [Black "B \\"X\\""] 1. e4 e5 *\n' * 2, lines, player=player)
    puzzles = read_games(result.puzzles)
    assert len(puzzles) == count
    for puzzle in puzzles:
        assert not puzzle.errors
        assert [node.san() for node in puzzle.mainline()] == ["c5"]
        assert rb'[Event "A - B \"X\", move 1"]' in result.puzzles


def test_a_player_is_found_however_the_name_is_written(run):
    pgn = '[White "Réti, Richard"] 1. Nf3 *\n[White "Réti"] 1. e4 *\n[Black "richard RÉTI"] 1. d4 *'
    result = run(pgn.encode("latin-1"), player="Richard Réti")
    assert [game["moves"][0]["san"] for game in result.games] == ["Nf3", "d4"]
    assert b"e4" not in result.pgn


def test_side_lines_are_judged_and_left_as_they_are(run):
    pgn = "1. e4 e5 (1... c5 2. Nf3 (2. Ba6 Nxa6) d6\n3. Ke3 Nf6 (3... e6)) (1... e6) 2. Nf3 *"
    lines = scripted_lines({"e4 c5 Ba6": [(-400, "Nxa6")], "e4 c5 Ba6 Nxa6": [(-400, "d4")]})
    result = run(pgn, lines, variations=True)
    played = [
        (line["parent"], [move["san"] for move in line["moves"]], "".join(marks(line["moves"])))
        for line in result.games[0]["variations"]
    ]
    assert played == [
        (None, ["c5", "Nf3", "d6"], ""),
        (0, ["Ba6", "Nxa6"], "??"),
        (0, [], ""),
        (None, ["e6"], ""),
    ]
    [fault] = result.tasks[0].played[1].faults
    assert (fault.line, str(fault)) == (2, "3. Ke3 is illegal")
    assert result.pgn == run(pgn, lines).pgn


def test_an_earlier_runs_lines_are_no_side_lines(run):
    first = run("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *", erratic).pgn
    assert b"(" in first
    assert run(first, erratic, variations=True).games[0]["variations"] == []


def test_a_moves_figures(run):
    lines = scripted_lines({"e4": [(20, "c5 Nf3")], "e4 b5": [(250, "Bxb5 a6")]})
    [game] = run('[ECO "B00"]\n1. e4 b5 {[%clk 1:02:03.5] oops} *', lines).games
    assert game["tags"] == {"ECO": "B00"}
    before = {"cp": 20, "mate": None, "chances": 51.8, "text": "+0.20"}
    after = {"cp": 250, "mate": None, "chances": 71.5, "text": "+2.50"}
    assert game["moves"][1] == {
        "ply": 2,
        "side": "black",
        "san": "b5",
        "uci": "b7b5",
        "fen": "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
        "phase": "opening",
        "clock": 3723.5,
        "comment": "oops",
        "score": after,
        "depth": 9,
        "loss": pytest.approx(19.7, abs=0.05),
        "lines": [{"score": before, "san": ["c5", "Nf3"], "uci": ["c7c5", "g1f3"]}],
        "only_move": False,
        "mistake": {
            "mark": "??",
            "name": "Blunder",
            "consequences": [
                {"kind": "loses_material", "text": "Loses a pawn."},
                {"kind": "draw_to_loss", "text": "Turns a level position into a loss."},
            ],
            "refutation": {
                "score": after,
                "san": ["b5", "Bxb5", "a6"],
                "uci": ["b7b5", "f1b5", "a7a6"],
            },
        },
    }

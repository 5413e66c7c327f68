"""match.py, run as a user runs it, against scripted engines."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import chess
import chess.pgn
import pytest

from tool_support import run_tool, tool_command

SCRIPTED = "cmd=" + shlex.join(
    [sys.executable, str(Path(__file__).with_name("scripted_engine.py"))]
)
WINNER, LOSER = ["option.Score=700"], ["option.Score=-700"]
RESIGN = ["--resign", 500, 2]
FENS = [
    "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
    "rnbqkbnr/ppp1pppp/8/3p4/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 0 2",
]


def match_arguments(first, second, *flags, each=("depth=1",)):
    engines = ["--engine", "name=A", *first, "--engine", "name=B", *second]
    return [*engines, "--each", SCRIPTED, *each, "--games", 2, "--format", "jsonl", *flags]


def play(first, second, *flags, status=0, **more):
    run = run_tool("match.py", *match_arguments(first, second, *flags, **more))
    assert run.returncode == status, run.stderr
    return json.loads(run.stdout)


def read_games(path):
    with path.open() as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return sorted(games, key=lambda game: game.headers["Round"])


def test_each_opening_is_played_with_both_colours_to_its_end(tmp_path):
    book, pgn = tmp_path / "book.epd", tmp_path / "games.pgn"
    book.write_text("\n".join(FENS))
    report = play([], [], "--games", 4, "--concurrency", 2, "--book", book, "--pgn", pgn)
    games = read_games(pgn)
    pairings = sorted((game.headers["FEN"], game.headers["White"]) for game in games)
    assert pairings == sorted((fen, name) for fen in FENS for name in "AB")
    for game in games:
        assert game.headers["Result"] == game.end().board().result(claim_draw=True)
    # Both engines choose alike, so every pair is level.
    assert report["pentanomial"] == [0, 0, 2, 0, 0]
    assert report["engines"][0]["mean_depth"] == 7


def test_agreed_scores_adjudicate_a_win_for_the_right_engine(tmp_path):
    pgn = tmp_path / "games.pgn"
    name = 'say "no" \\ é'
    report = play([*LOSER, f"name={name}"], WINNER, *RESIGN, "--pgn", pgn)
    assert (report["wins"], report["draws"], report["losses"]) == (0, 0, 2)
    games = read_games(pgn)
    assert [game.headers["Result"] for game in games] == ["0-1", "1-0"]
    assert [game.end().ply() for game in games] == [4, 4]
    assert games[0].headers["White"] == name


def test_one_engine_alone_cannot_adjudicate(tmp_path):
    pgn = tmp_path / "games.pgn"
    play(WINNER, [], *RESIGN, "--draw", 10, 2, 5, "--pgn", pgn)
    assert {game.headers["Termination"] for game in read_games(pgn)} == {"normal"}


def test_a_draw_is_adjudicated_no_sooner_than_asked(tmp_path):
    pgn = tmp_path / "games.pgn"
    assert play([], [], "--draw", 10, 2, 5, "--pgn", pgn)["draws"] == 2
    assert [game.end().ply() for game in read_games(pgn)] == [10, 10]


@pytest.mark.parametrize(
    ("settings", "counter"),
    [
        (["option.Fault=a1a8"], "illegal_moves"),
        (["option.Fault=0000"], "illegal_moves"),
        (["option.Fault=(none)"], "illegal_moves"),
        (["option.Fault=crash"], "crashes"),
        (["option.Fault=hang", "tc=0.1"], "time_losses"),
        (["option.Think Time=0.04", "tc=0.1+0.001"], "time_losses"),
    ],
)
def test_a_fault_loses_the_game_and_fails_the_run(settings, counter):
    report = play([], settings, status=1)
    assert report["wins"] == 2
    faults = [
        {key: engine[key] for key in ("illegal_moves", "crashes", "time_losses") if engine[key]}
        for engine in report["engines"]
    ]
    assert faults == [{}, {counter: 2}]


def test_each_engine_gets_its_own_limits(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    play(
        [*WINNER, f"option.Log={first}", "tc=50+0.5"],
        [*LOSER, f"option.Log={second}", "nodes=20k", "movetime=30"],
        *RESIGN,
        each=(),
    )
    commands = [line.split()[2:] for line in first.read_text().splitlines()]
    assert " ".join(commands[0]) == "go wtime 50000 winc 500 btime 50000 binc 500"
    assert int(commands[1][2]) < 50500
    assert second.read_text().splitlines()[0].endswith("go movetime 30 nodes 20000")


def overlaps(log):
    spans = sorted(tuple(map(float, line.split()[:2])) for line in log.read_text().splitlines())
    return sum(later[0] < earlier[1] for earlier, later in pairwise(spans))


def test_exclusive_instances_take_turns_while_opponents_overlap(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    report = play(
        [*WINNER, f"option.Log={first}", "option.Think Time=0.05", "exclusive"],
        [*LOSER, f"option.Log={second}", "option.Think Time=0.3"],
        *[*RESIGN, "--games", 4, "--concurrency", 4],
    )
    assert report["wins"] == 4
    assert overlaps(first) == 0
    assert overlaps(second) > 0


def test_matches_that_name_one_file_share_the_turn(tmp_path):
    log, turns = tmp_path / "log", tmp_path / "turns"
    turns.write_text("kept")
    first = [*WINNER, f"option.Log={log}", "option.Think Time=0.1", "exclusive"]
    flags = [*RESIGN, "--games", 4, "--turns", turns]
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: play(first, LOSER, *flags), range(2)))
    assert [report["wins"] for report in reports] == [4, 4]
    assert overlaps(log) == 0
    assert turns.read_text() == "kept"


def test_waiting_for_a_turn_is_not_charged():
    # The engines share the turn, and the slow one holds it for longer than the other's clock.
    slow = [*LOSER, "option.Think Time=1.2"]
    flags = ["--resign", 500, 1, "--concurrency", 2]
    assert play([*WINNER, "tc=1"], slow, *flags, each=("depth=1", "exclusive"))["wins"] == 2


@pytest.mark.parametrize(
    ("first", "second", "verdict"), [(WINNER, LOSER, "H1"), (LOSER, WINNER, "H0")]
)
def test_sprt_ends_the_match(first, second, verdict):
    report = play(first, second, *RESIGN, "--games", "1M", "--sprt", 0, 20)
    assert report["sprt"]["verdict"] == verdict
    assert report["games"] < 100


def test_an_illegal_pv_is_counted_and_the_game_goes_on():
    report = play([*WINNER, "option.Ponder Move=e1e8"], LOSER, *RESIGN, status=1)
    first, second = report["engines"]
    assert (first["illegal_pvs"], second["illegal_pvs"]) == (first["moves"], 0)
    assert report["wins"] == 2


def test_the_time_cap_ends_a_search_in_progress():
    report = play(["option.Fault=hang"], [], "--max-seconds", 1)
    assert (report["games"], report["elo"]) == (0, None)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_match_reports_its_finished_pairs(tmp_path, signal_number):
    pgn = tmp_path / "games.pgn"
    pgn.touch()
    flags = [*RESIGN, "--games", "1M", "--concurrency", 2, "--pgn", pgn, "--max-seconds", 100]
    command = tool_command("match.py", *match_arguments([*WINNER, "exclusive"], LOSER, *flags))
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        while pgn.read_text().count("[Event") < 6 and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal_number)  # to the whole group, as a terminal does
        report = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130
    assert report["games"] == report["wins"] == 2 * report["pentanomial"][4] >= 4


def test_chess960_castling(tmp_path):
    book, pgn = tmp_path / "book.epd", tmp_path / "games.pgn"
    book.write_text("1r3kr1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w KQkq -\n")
    play(WINNER, LOSER, *RESIGN, "--chess960", "--book", book, "--pgn", pgn)
    game = read_games(pgn)[0]
    assert game.headers["Variant"] == "Chess960"
    assert game.next().san().startswith("O-O")


@pytest.mark.parametrize(
    ("settings", "flags", "status", "message"),
    [
        (["option.Colour=red"], [], 1, "A has no option 'Colour'"),
        (["cmd=no-such-engine"], [], 1, "A did not start"),
        (["cmd=true"], [], 1, "A did not start"),
        ([], ["--book", "no-such-book"], 1, "no-such-book"),
        ([], ["--turns", "no-such-folder/turns"], 1, "no-such-folder"),
        (["speed=3"], [], 2, "unknown engine setting 'speed=3'"),
        (["tc=fast"], [], 2, "'fast' is not a number"),
        (["nodes=0"], [], 2, "not above 0"),
        ([], ["--games", 3], 2, "must be even"),
        ([], ["--sprt", 5, 0], 2, "ELO0 below ELO1"),
    ],
)
def test_bad_input_names_its_cause(settings, flags, status, message):
    run = run_tool("match.py", *match_arguments(settings, [], *flags))
    assert run.returncode == status
    assert message in run.stderr
    assert "Traceback" not in run.stderr

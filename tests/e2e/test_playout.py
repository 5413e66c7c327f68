"""`rookery playout`, as a user or a script runs it."""

import json
import math
from collections import Counter

import chess
import pytest
from driver import NO_GPU, run

RESULTS = ("win", "draw", "loss")

on_both_devices = pytest.mark.parametrize("device", ["cpu", "gpu"], indirect=True)


def playout(*arguments, device="cpu"):
    done = run("playout", "--format", "jsonl", "--device", device, *arguments)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report.pop("device") == device
    assert report.pop("seconds") >= 0
    return report


def exact_chances(board, side):
    """Of each result for `side`, over the whole tree of a position that must soon be over."""
    outcome = board.outcome()
    if outcome and outcome.winner is not None:
        return Counter({"win" if outcome.winner == side else "loss": 1})
    if outcome or board.halfmove_clock >= 100:
        return Counter({"draw": 1})
    chances = Counter()
    moves = list(board.legal_moves)
    for move in moves:
        board.push(move)
        for result, chance in exact_chances(board, side).items():
            chances[result] += chance / len(moves)
        board.pop()
    return chances


def assert_near(count, games, chance):
    assert abs(count - games * chance) <= 4.5 * math.sqrt(abs(games * chance * (1 - chance))) + 1e-6


@on_both_devices
def test_a_seed_gives_the_same_games(device):
    report = playout("--games", 500, "--seed", 7, "--threads", 3, device=device)
    assert report == playout("--games", 500, "--seed", 7, "--threads", 1)
    assert report["plies"] != playout("--games", 500, "--seed", 8)["plies"]


@on_both_devices
def test_results_match_the_exact_chances(device):
    # Neither side can capture or move a pawn, so the fifty-move rule ends the tree.
    for fen in ("7k/8/6K1/8/8/8/8/R7 b - - 98 90", "7k/8/6K1/8/8/8/8/R7 w - - 99 90"):
        board = chess.Board(fen)
        report = playout(fen, "--games", 20000, device=device)
        chances = exact_chances(board, board.turn)
        assert 0 < chances["draw"] < 1
        for result in RESULTS:
            assert_near(report[result]["count"], 20000, chances[result])
        for move in report["moves"]:
            assert_near(move["games"], 20000, 1 / board.legal_moves.count())


def test_the_parts_add_up():
    report = playout("--games", 1000)
    assert report["fen"] == chess.STARTING_FEN
    assert sum(report[result]["count"] for result in RESULTS) == report["games"] == 1000
    assert sum(ending["count"] for ending in report["endings"].values()) == 1000
    decisive = report["win"]["count"] + report["loss"]["count"]
    assert report["endings"]["checkmate"]["count"] == decisive
    for result in RESULTS:
        assert sum(move[result]["count"] for move in report["moves"]) == report[result]["count"]


def test_intervals_are_wilsons():
    """At either bound, the rate that was seen lies 1.96 deviations away."""
    report = playout("--games", 400)
    for share in (report[result] for result in RESULTS):
        assert share["rate"] == pytest.approx(share["count"] / 400)
        for bound, sign in ((share["low"], 1), (share["high"], -1)):
            deviation = math.sqrt(bound * (1 - bound) / 400)
            assert share["rate"] - bound == pytest.approx(sign * 1.959964 * deviation)


@pytest.mark.parametrize(
    ("fen", "chess960"),
    [
        ("r3k2r/8/8/8/3Pp3/8/1p6/R3K2R b KQkq d3 0 1", False),
        ("4k3/8/8/8/8/8/8/5K1R w H - 0 1", True),
    ],
)
def test_every_legal_move_has_a_row(fen, chess960):
    board = chess.Board(fen, chess960=chess960)
    moves = playout(fen, "--games", 1, *["--chess960"] * chess960)["moves"]
    assert sorted((move["move"], move["san"]) for move in moves) == sorted(
        (move.uci(), board.san(move)) for move in board.legal_moves
    )
    assert moves[0]["games"] == 1
    assert moves[1]["win"] == {"count": 0, "rate": None, "low": 0, "high": 1}


@pytest.mark.parametrize(
    ("fen", "result", "ending"),
    [
        ("R5k1/5ppp/8/8/8/8/8/6K1 b - - 100 90", "loss", "checkmate"),
        ("k7/2Q5/8/8/8/8/8/6K1 b - - 0 1", "draw", "stalemate"),
        ("8/8/2k5/8/8/5KN1/8/8 w - - 0 1", "draw", "insufficient_material"),
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 150 90", "draw", "fifty_moves"),
    ],
)
def test_a_game_that_is_already_over(fen, result, ending):
    report = playout(fen, "--games", 10)
    assert report[result]["count"] == report["endings"][ending]["count"] == 10
    assert (report["plies"], report["moves"]) == (0, [])


def test_text_says_what_json_says():
    arguments = ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", "--games", 300)
    report = playout(*arguments)
    done = run("playout", "--device", "cpu", *arguments)
    lines = [line.split() for line in done.stdout.splitlines() if line]
    assert lines[3][:3] == ["all", "300", f"{100 * report['win']['rate']:.3f}"]
    assert lines[4][:3] == ["Ra8#", str(report["moves"][0]["games"]), "100.000"]
    assert lines[-1][:2] == ["repetition", str(report["endings"]["repetition"]["count"])]
    assert "games/s" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--games", 0], 2, "--games"),
        (["--seed", -1], 2, "--seed"),
        (chess.STARTING_FEN.split(), 2, "in quotes"),
        (["6k1/5ppp/8/8/8/8/8/R7 w - - 0 1"], 1, "king"),
    ],
)
def test_bad_input_is_named(arguments, status, words):
    done = run("playout", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr


def test_without_a_card():
    forced = run("playout", "--games", 10, "--device", "gpu", environment=NO_GPU)
    assert (forced.returncode, forced.stdout) == (3, "")
    automatic = run("playout", "--games", 10, "--format", "jsonl", environment=NO_GPU)
    assert json.loads(automatic.stdout)["device"] == "cpu"
    assert automatic.stderr.count("playing on the CPU") == 1

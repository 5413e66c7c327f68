"""Tiny generations, with the real program and trainer on the CPU."""

import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest

import generation
from network_file import read_network
from tool_support import call_tool, pack_record, random_games, tool_command, write_data
from training.records import count_records

TINY = [
    *("--device", "cpu", "--threads", 1, "--games", 20, "--nodes", 100, "--seed", 5),
    *("--duel-games", 20, "--duel-nodes", 100, "--epochs", 1),
]
TRAIN = "--train=--batch-size 512 --holdout 5 --reports 1"


def test_one_generation_and_the_next(program, tmp_path, capfd):
    first, second = tmp_path / "first, of two", tmp_path / "second"
    ran = call_tool("generation.py", first, "--program", program, *TINY, TRAIN)
    assert ran.returncode == 0, ran.stderr
    result = json.loads(ran.stdout)
    assert result == json.loads((first / "result.json").read_text())
    assert result["records"] == count_records(first / "games.bin")
    duel = result["duel"]
    assert duel["wins"] + duel["draws"] + duel["losses"] == 20
    # Twenty games teach less than any embedded network knows.
    assert duel["elo"] < 0 and not result["won"] and "The child did not win" in ran.stderr

    inherit = ["--parent", first / "child.nnue", "--from-parent", "--data", first / "games.bin"]
    unchanged = f"{TRAIN} --learning-rate 1e-12"
    ran = call_tool("generation.py", second, "--program", program, *inherit, *TINY, unchanged)
    assert ran.returncode == 0, ran.stderr
    later = json.loads(ran.stdout)
    assert f"{result['records'] + later['records']:,} records" in capfd.readouterr().err
    assert (second / "games.bin").read_bytes() != (first / "games.bin").read_bytes()
    child, parent = (read_network(folder / "child.nnue") for folder in (second, first))
    assert (np.sort(child["rows"]) == np.sort(parent["rows"])).all()  # the neurons may have moved
    assert later["duel"]["wins"] == later["duel"]["losses"] and not later["won"]


@pytest.mark.parametrize(("elo", "won"), [(12, True), (8, False), (-12, False)])
def test_a_win_is_a_lead_beyond_the_margin(elo, won):
    assert generation.child_won({"elo": elo, "margin": 10}) == won


def test_interruption_keeps_the_games_and_starts_no_training(program, tmp_path):
    command = tool_command("generation.py", tmp_path, "--program", program, *TINY, "--games", "1M")
    games = tmp_path / "games.bin"
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while process.poll() is None and not (games.exists() and games.stat().st_size > 1000):
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert b"interrupted during self-play" in process.communicate()[1]
    assert process.returncode == 130
    assert count_records(games) > 0 and list(tmp_path.iterdir()) == [games]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--from-parent"], "needs --parent"),
        (["--duel-nodes", 5], "from 100"),
        (["--train=--result-weight 2"], "between 0 and 1"),
    ],
)
def test_wrong_usage_is_refused_before_any_game(tmp_path, flags, cause):
    ran = call_tool("generation.py", tmp_path / "new", *TINY, *flags)
    assert ran.returncode == 2 and cause in ran.stderr
    assert not (tmp_path / "new").exists()


def test_bad_files_are_refused_before_any_game(program, tmp_path):
    games = write_data(tmp_path / "games.bin", map(pack_record, random_games(1)[0]))
    before = games.read_bytes()
    for arguments, cause in (
        ([tmp_path], "not empty"),
        ([tmp_path / "new", "--parent", games], "games.bin"),
        ([tmp_path / "new", "--data", program], "not a Rookery self-play file"),
        ([tmp_path / "new", "--program", tmp_path / "absent"], "no such program"),
    ):
        ran = call_tool("generation.py", "--program", program, *arguments, *TINY)
        assert ran.returncode == 1 and cause in ran.stderr
    assert list(tmp_path.iterdir()) == [games] and games.read_bytes() == before

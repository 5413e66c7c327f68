"""Full disks, closed pipes, Ctrl-C, foreign files and too little memory, for each command."""

import json
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import chess
import pytest
from driver import HANG_SECONDS, PROGRAM, SANITIZED, limit, run, starting_with

ON_CPU = ["--device", "cpu"]
GAMES = [*ON_CPU, "--nodes", 100]
# Each command that prints a result, and its standard input.
PRINTERS = {
    "uci": ([], "uci\n"),
    "analyse": ([*ON_CPU, "--depth", 1], ""),
    "bench": (["--depth", 1], ""),
    "devices": (ON_CPU, ""),
    "perft": ([2], ""),
    "playout": ([*ON_CPU, "--games", 10], ""),
    "duel": (["default", "default", *GAMES, "--games", 2], ""),
    "tune": ([*GAMES, "--games", 2], ""),
}


def words(*arguments):
    return [PROGRAM, *map(str, arguments)]


def print_into(output, command):
    arguments, stdin = PRINTERS[command]
    return subprocess.run(
        words(command, *arguments),
        input=stdin,
        stdout=output,
        stderr=subprocess.PIPE,
        text=True,
        timeout=HANG_SECONDS,
        check=False,
    )


@pytest.mark.parametrize("command", PRINTERS)
def test_output_to_a_full_disk_is_an_error(command):
    with open("/dev/full", "w") as full:
        done = print_into(full, command)
    assert done.returncode == 1 and re.search("(not|cannot) write", done.stderr)


@pytest.mark.parametrize("command", PRINTERS)
def test_a_closed_pipe_ends_a_command_as_it_does_any_filter(command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert print_into(pipe, command).returncode == -signal.SIGPIPE


def test_a_full_disk_ends_the_log_but_not_the_game(cpu_engine):
    lines = cpu_engine.set("Debug Log File", "/dev/full") + cpu_engine.ask()
    assert lines == ["info string warning: logging has stopped: No space left on device"]
    assert cpu_engine.search(chess.STARTING_FEN, "depth 2").notes == []


def test_selfplay_on_a_disk_that_is_full_already_leaves_no_file(tmp_path):
    full = limit(resource.RLIMIT_FSIZE, 0)
    done = run("selfplay", *GAMES, "--output", tmp_path / "games.bin", preexec_fn=full)
    assert done.returncode == 1 and "cannot write" in done.stderr
    assert not any(tmp_path.iterdir())


def test_a_full_disk_keeps_the_old_checkpoint(tmp_path):
    path = tmp_path / "count.json"
    run("perft", 4, "--checkpoint", path)
    saved = path.read_text()
    done = run("perft", 4, "--checkpoint", path, preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
    assert done.returncode == 1 and f"cannot write {path}" in done.stderr
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == saved


def catches_sigterm(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGTERM - 1) & 1


def interrupt(*arguments):
    """Returns the output of a command that got Ctrl-C as soon as it was ready for it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words(*arguments), **pipes) as process:
        try:
            deadline = time.monotonic() + HANG_SECONDS
            while not catches_sigterm(process) and time.monotonic() < deadline:
                time.sleep(0.005)
            process.send_signal(signal.SIGINT)
            output, messages = process.communicate(timeout=HANG_SECONDS)
        finally:
            process.kill()
    assert process.returncode == 130 and "interrupted" in messages
    return output


def test_an_interrupted_duel_or_tuning_prints_what_it_has():
    assert "Elo in" in interrupt("duel", "default", "default", *GAMES, "--games", 10**6)
    assert "=" in interrupt("tune", *GAMES, "--games", 10**6)


def test_interrupted_playouts_give_the_result_of_the_first_games():
    flags = ["playout", "7k/8/5K2/8/8/8/8/R7 w", *ON_CPU, "--threads", 1, "--format", "jsonl"]
    cut = json.loads(interrupt(*flags, "--games", 10**12))
    whole = json.loads(run(*flags, "--games", cut["games"]).stdout)
    assert cut | {"seconds": 0} == whole | {"seconds": 0}


def test_an_interrupted_count_prints_no_total_and_saves_its_checkpoint(tmp_path):
    path = tmp_path / "count.json"
    assert interrupt("perft", 9, *ON_CPU, "--threads", 1, "--checkpoint", path) == ""
    saved = json.loads(path.read_text())
    assert saved["finished"] < saved["tasks"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["analyse", "--eval-file", "{}"],
        ["bench", "--eval-file", "{}"],
        ["selfplay", "--output", "games.bin", "--player", "network={}"],
        ["duel", "default", "network={}"],
        ["tune", "--player", "network={}"],
        ["perft", "3", "--checkpoint", "{}"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_huge_foreign_file_is_refused_unread(tmp_path, arguments):
    with (tmp_path / "film").open("wb") as file:
        file.truncate(1 << 40)
    done = run(*(word.format("film") for word in arguments), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search("film.*(not a Rookery network|too large)", done.stderr)
    assert not (tmp_path / "games.bin").exists()


def within_a_gigabyte(*arguments, **options):
    if SANITIZED:
        pytest.skip("a sanitizer needs terabytes of address space")
    return run(*arguments, preexec_fn=limit(resource.RLIMIT_AS, 1 << 30), **options)


@pytest.mark.parametrize("size", [2048, 1048576])
def test_a_table_that_does_not_fit_leaves_the_old_one(size):
    commands = f"setoption name Device value cpu\nsetoption name Hash value {size}\ngo depth 3\n"
    warning, *lines = within_a_gigabyte(stdin=commands).stdout.splitlines()
    assert warning.endswith(f"Hash is unchanged: there is no memory for a table of {size} MB")
    assert starting_with("info depth 3", lines) and lines[-1].startswith("bestmove")


@pytest.mark.parametrize("command", ["analyse", "bench"])
def test_a_table_that_does_not_fit_ends_a_command(command):
    done = within_a_gigabyte(command, *ON_CPU, "--hash", 2048)
    assert (done.returncode, done.stdout) == (1, "") and "no memory" in done.stderr


def test_a_table_that_does_not_fit_shrinks_for_a_count():
    done = within_a_gigabyte("perft", 5, *ON_CPU, "--threads", 1, "--hash", 2048)
    assert (done.returncode, done.stdout) == (0, "4865609\n") and "shrinks" in done.stderr

"""`analyse`, `bench`, `devices` and help, as a user or a script runs them."""

import contextlib
import json
import os
import pty
import re
import subprocess
import termios
from concurrent.futures import ThreadPoolExecutor

import chess
import pytest
from driver import NO_GPU, PROGRAM, SANITIZED, run

MATE_IN_TWO = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"
MATED = "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1"
STALEMATED = "k7/2Q5/8/8/8/8/8/6K1 b - - 0 1"
NO_KING = "8/5ppp/8/8/8/8/8/R5K1 w - - 0 1"
FOOLS_MATE = "rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2"


def analyse(*arguments, device="cpu"):
    result = run("analyse", "--device", device, "--format", "jsonl", *arguments)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_jsonl_has_an_object_for_each_position_in_order(device):
    fens = [chess.STARTING_FEN, MATED, NO_KING, MATE_IN_TWO, STALEMATED]
    result, (start, mated, error, mate, stalemated) = analyse("--depth", 8, *fens, device=device)
    assert result.returncode == 1
    assert result.stderr == "rookery: position 3: Black has no king\n"
    assert " ".join(start) == "line fen bestmove san score wdl depth nodes pv"
    assert sum(start["wdl"]) == 1000
    assert min(start["wdl"]) > 0
    assert (start["line"], start["fen"], start["depth"]) == (1, chess.STARTING_FEN, 8)
    assert chess.Board().parse_san(start["san"]).uci() == start["bestmove"] == start["pv"][0]
    nothing = {"bestmove": None, "san": None, "depth": 0, "nodes": 0, "pv": []}
    assert mated == {"line": 2, "fen": MATED, "score": {"mate": 0}, "wdl": [0, 0, 1000]} | nothing
    assert error == {"line": 3, "error": "Black has no king"}
    assert (mate["line"], mate["score"], len(mate["pv"])) == (4, {"mate": 2}, 3)
    assert mate["wdl"] == [1000, 0, 0]
    drawn = {"score": {"cp": 0}, "wdl": [0, 1000, 0]}
    assert stalemated == {"line": 5, "fen": STALEMATED} | drawn | nothing


def test_multipv_adds_lines():
    _, (start, mated) = analyse("--depth", 5, "--multipv", 3, "startpos", MATED)
    assert len({line["move"] for line in start["lines"]}) == 3
    best = {"move": start["bestmove"]} | {key: start[key] for key in ("san", "score", "wdl", "pv")}
    assert start["lines"][0] == best
    assert mated["lines"] == []


def test_a_result_does_not_depend_on_the_positions_before_it():
    fens = ["startpos", f"\ufeff {chess.STARTING_FEN} \r"]
    _, (first, second) = analyse("--nodes", 20000, "--threads", 1, *fens)
    assert first | {"line": 2} == second


@pytest.mark.skipif(SANITIZED, reason="a sanitizer has threads of its own")
@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_position_gets_every_processor_unless_told_otherwise(threads):
    flags = [f"--threads={threads}"] if threads else []
    command = [PROGRAM, "analyse", "--device=cpu", "--format=jsonl", "--depth=100", *flags]
    with subprocess.Popen([*command, MATED, "startpos"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()  # the first result, by when the threads have cleared the table
        running = len(os.listdir(f"/proc/{process.pid}/task"))
        process.kill()
    assert running == (threads or len(os.sched_getaffinity(0)))


def test_bad_text_stays_text():
    result, (quoted, empty) = analyse("--depth", 1, '"\\\u265e\x1b', "")
    assert result.returncode == 1
    assert quoted == {"line": 1, "error": "not a FEN: '\"\\????'"}
    assert empty == {"line": 2, "error": "the FEN is empty"}


def test_dropped_castling_rights_are_only_a_warning():
    result, (position,) = analyse("--depth", 2, "4k3/pppp4/8/8/8/8/PPPP4/4K3 w KQkq")
    assert (result.returncode, position["fen"]) == (0, "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 1")
    assert "dropped impossible castling rights" in result.stderr


@pytest.mark.parametrize(("flags", "spelling"), [([], "e1g1"), (["--chess960"], "e1h1")])
def test_castling_is_spelled_as_the_flag_says(flags, spelling):
    _, (position,) = analyse("--depth", 1, "--multipv", 99, *flags, "4k3/8/8/8/8/8/8/4K2R w K")
    assert [line["move"] for line in position["lines"] if line["san"] == "O-O"] == [spelling]


def test_text_has_a_diagram_and_numbered_san():
    result = run("analyze", "--device", "cpu", "--depth", 4, FOOLS_MATE, MATED)
    lines = result.stdout.splitlines()
    assert result.returncode == 0
    rows = [line.split("|")[1].strip() for line in lines[1:9]]
    assert rows == str(chess.Board(FOOLS_MATE)).splitlines()
    assert "#1  2... Qh4#" in map(str.strip, lines)
    assert "Best move: Qh4#" in lines
    assert lines[-1] == "Checkmate."
    assert "\033" not in result.stdout
    assert "nodes/s" in result.stderr


def on_terminal(rows, columns, *arguments, stream="stdout"):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (rows, columns))
    output = b""
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    with subprocess.Popen([PROGRAM, *arguments], **streams):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how a terminal reports its end
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def test_a_terminal_sees_the_lines_deepen_in_place():
    arguments = ["analyse", "--device=cpu", "--threads=1", "--depth=7", "--multipv=8"]
    first, *rest = re.split(r"\033\[(\d+)A\033\[J", on_terminal(6, 40, *arguments))
    assert len(rest) // 2 >= 7
    screen = first.splitlines()
    for erased, drawn in zip(map(int, rest[::2]), rest[1::2], strict=True):
        assert erased < 6
        assert max(map(len, screen[-erased:])) < 40
        screen = screen[:-erased] + drawn.splitlines()
    assert screen == run(*arguments).stdout.splitlines()


def test_progress_never_wraps_and_makes_way_for_the_totals():
    arguments = ["duel", "default", "default", "--device=cpu", "--nodes=100", "--seconds=1"]
    progress, totals = on_terminal(24, 40, *arguments, stream="stderr").split("\r\033[K")
    assert re.fullmatch(r"(\r\033\[\?7l[^\r\n\033]+\033\[K\033\[\?7h)+", progress)
    assert re.fullmatch(r"[\d.]+ s: \d+ games [^\r\033]+\n", totals)


def test_with_no_arguments_analyse_falls_back_once_and_ends():
    result = run("analyse", environment=NO_GPU)
    assert result.returncode == 0
    assert chess.STARTING_FEN in result.stdout
    assert "Best move: " in result.stdout
    assert result.stderr.count("rookery: ") == 1


def test_copies_of_bench_at_once_give_one_count():
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: run("bench", "--depth", 7), range(3)))
    lines = [result.stdout.splitlines()[-1] for result in results]
    assert all(re.fullmatch(r"[1-9]\d* nodes [1-9]\d* nps", line) for line in lines)
    assert len({line.split()[0] for line in lines}) == 1


def test_bench_ends_in_nodes_and_speed_on_every_device(device):
    result = run("bench", "--device", device, "--depth", 3, "--movetime", 50)
    assert result.returncode == 0
    assert re.fullmatch(r"[1-9]\d* nodes [1-9]\d* nps", result.stdout.splitlines()[-1])
    assert ("kernel: " in result.stdout) == (device != "cpu")


def test_devices_says_what_will_be_used_and_why():
    result = run("devices", environment=NO_GPU)
    assert result.returncode == 0
    assert re.match(r"CPU: \d+ processors?, vector level \S.*\nGPU: none: \w", result.stdout)
    assert result.stdout.endswith("Search device: cpu\n")


def test_devices_counts_only_the_processors_that_it_may_use():
    one = {min(os.sched_getaffinity(0))}
    result = run("devices", "--device", "cpu", preexec_fn=lambda: os.sched_setaffinity(0, one))
    assert result.stdout.startswith("CPU: 1 processor")


def test_every_command_has_help():
    result = run("--help")
    commands = re.findall(r"^  (\w+)  ", result.stdout, re.MULTILINE)
    assert result.returncode == 0
    assert {"analyse", "bench", "devices"} <= set(commands)
    version = run("--version").stdout
    assert re.fullmatch(r"Rookery \d+\.\d+\.\d+\n", version)
    for command in commands:
        assert run(command, "--help").stdout.startswith(f"Usage: rookery {command} ")
        assert run(command, "--version").stdout == version


@pytest.mark.parametrize(
    ("count", "games"), [("1k", 1000), ("1.001K", 1001), ("0.00041M", 410), ("0.0000002G", 200)]
)
def test_a_count_may_be_in_thousands_millions_or_billions(count, games):
    result = run("playout", "--games", count, "--device=cpu", "--format=jsonl")
    assert json.loads(result.stdout)["games"] == games


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("analise", "'analise' is not a command"),
        ("analyse --deep 3", "'--deep' is not understood"),
        ("analyse -xy", "'-x' is not understood"),
        ("analyse --depth", "--depth needs a value"),
        ("analyse --depth 0", "--depth: 0 is not between 1 and"),
        ("analyse --depth 3x", "'3x' is not a whole number"),
        ("analyse --nodes 99999999999999999999", "is not between"),
        ("analyse --nodes 9999999999999G", "9999999999999G is not between"),
        ("analyse --nodes 1.0005k", "'1.0005k' is not a whole number"),
        ("analyse --nodes 1.2.3k", "'1.2.3k' is not a whole number"),
        ("analyse --nodes 1kk", "'1kk' is not a whole number"),
        ("analyse --depth 1k", "1k is not between"),
        ("analyse --hash 1M", "'1M' is not a whole number"),
        ("analyse --movetime 1m", "'1m' is not a whole number"),
        ("analyse --device tpu", "'tpu' is not one of auto, cpu"),
        ("analyse --format xml", "'xml' is not one of text, jsonl"),
        (f"analyse {MATE_IN_TWO}", "put it in quotes"),
        ("devices all", "'all' is not understood"),
    ],
    ids=lambda text: text[:30],
)
def test_wrong_usage(arguments, reason):
    result = run(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr

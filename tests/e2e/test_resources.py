"""Starting devices, doing without them, and memory."""

import contextlib
import re
import subprocess
import time
from pathlib import Path

import chess
import pytest
from driver import NO_GPU, Engine, run, starting_with

MIDDLEGAME = "r1b1k2r/1pp1bppp/3p4/1q2p3/p1n5/2PBPN2/PP3PPP/R1BQ1RK1 w kq - 6 15"


def test_without_a_card_the_engine_says_why_once_and_plays(tmp_path):
    with Engine(NO_GPU, folder=tmp_path) as engine:
        engine.send("uci")
        assert not starting_with("info", engine.read_until("uciok"))
        (notice,) = engine.ask()
        assert notice.startswith("info string ")
        assert re.search("GPU|driver|CUDA", notice)
        assert engine.search(chess.STARTING_FEN, "movetime 100").notes == []
        assert engine.ask("ucinewgame") == []


def test_insisting_on_a_missing_card_fails_clearly():
    with Engine(NO_GPU) as engine:
        (error,) = engine.set("Device", "gpu")
        assert error.startswith("info string error: ")
        engine.send("go depth 3")
        assert engine.read_until("bestmove") == [error, "bestmove 0000"]
        assert engine.set("Device", "cpu") == []
        engine.search(chess.STARTING_FEN, "depth 3")


@pytest.mark.parametrize("command", ["analyse", "bench", "devices"])
def test_insisting_on_a_missing_card_has_its_own_exit_status(command):
    result = run(command, "--device", "gpu", environment=NO_GPU)
    assert result.returncode == 3
    assert re.search("GPU|driver|CUDA", result.stderr)


def uses_driver(engine):
    return "libcuda.so" in Path(f"/proc/{engine.process.pid}/maps").read_text()


def test_the_device_starts_between_uciok_and_readyok(device):
    with Engine() as engine:
        engine.send(f"setoption name Device value {device}", "uci")
        engine.read_until("uciok")
        assert not uses_driver(engine)
        assert engine.ask() == []
        assert uses_driver(engine) == (device == "gpu")
        engine.search(chess.STARTING_FEN, "wtime 100 btime 100")


def test_sixteen_engines_at_once_all_move(device):
    choice = "auto" if device == "gpu" else device  # one that finds no room may fall back
    with contextlib.ExitStack() as stack:
        engines = [stack.enter_context(Engine()) for _ in range(16)]
        for engine in engines:
            engine.send(f"setoption name Device value {choice}", "isready", "go movetime 1000")
        for engine in engines:
            engine.finish(chess.Board())


def megabytes_in_use(engine, device):
    """What the process has allocated, whether or not it has touched it yet."""
    status = Path(f"/proc/{engine.process.pid}/status").read_text()
    megabytes = int(re.search(r"VmData:\s*(\d+)", status)[1]) / 1024
    if device == "gpu":
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        megabytes += sum(map(int, subprocess.check_output(query).split()))
    return megabytes


def test_memory_levels_off(engine, device):
    engine.set("Hash", 16)
    engine.send("go infinite")
    # With two depths in flight the deeper may finish first, so any one depth can be skipped.
    while int(engine.read_until("info depth ")[-1].split()[2]) < 8:
        pass
    before = megabytes_in_use(engine, device)
    time.sleep(2)
    assert megabytes_in_use(engine, device) - before < 16
    engine.send("stop")
    engine.read_until("bestmove")


@pytest.mark.parametrize(
    "options",
    [
        {"Threads": 3},
        {"GPU Plies": 1},
        {"GPU Plies": 2, "Batch Size": 64, "GPU Hash": 1, "Hash": 1},
    ],
    ids=["threads", "lowest_cut", "small"],
)
def test_other_shapes_of_search(engine, options):
    for name, value in options.items():
        assert engine.set(name, value) == []
    assert engine.search(MIDDLEGAME, "depth 7").best.depth == 7

"""The order of commands and answers while a search runs."""

import time
from pathlib import Path

import chess
import pytest
from driver import HANG_SECONDS, Engine, Search, run, starting_with

MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"
MATED = "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1"
PAUSE_SECONDS = 0.3  # long enough for a wrong early answer to show


def cpu_ticks(engine):
    fields = Path(f"/proc/{engine.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


@pytest.mark.parametrize(
    ("fen", "limits", "release"),
    [
        (MATE_IN_ONE, "infinite", "stop"),
        (MATE_IN_ONE, "ponder wtime 100 btime 100", "ponderhit"),
        (MATE_IN_ONE, "ponder wtime 100 btime 100", "stop"),
        (chess.STARTING_FEN, "ponder wtime 100 btime 100", "ponderhit"),
        (chess.STARTING_FEN, "infinite depth 2", "stop"),
        (MATED, "infinite", "stop"),
    ],
    ids=["mate", "mate_ponderhit", "mate_ponder_stop", "ponderhit", "depth_reached", "mated"],
)
def test_bestmove_waits_to_be_released(engine, fen, limits, release):
    engine.send(f"position fen {fen}", f"go {limits}")
    time.sleep(PAUSE_SECONDS)
    early = engine.ask()
    assert not starting_with("bestmove", early)
    engine.send(release)
    late = engine.read_until("bestmove")
    Search(chess.Board(fen), early + late)
    assert "ponder" not in limits or " score " in late[-2]
    assert engine.ask("stop", "ponderhit") == []


def test_waiting_uses_no_processor(engine):
    engine.send(f"position fen {MATED}", "go infinite")
    engine.read_until("info depth 0")
    before = cpu_ticks(engine)
    time.sleep(PAUSE_SECONDS)
    assert cpu_ticks(engine) - before <= 5  # of the 30 that spinning would take
    assert engine.ask("stop") == ["bestmove (none)"]


def test_a_ponderhit_right_behind_its_go_is_not_lost(engine):
    engine.send(*["go ponder wtime 20 btime 20", "ponderhit"] * 20)
    for _ in range(20):
        engine.finish(chess.Board())


def test_a_stop_is_neither_lost_nor_stale(engine):
    engine.send(*["stop", "position startpos", "go infinite", "stop"] * 1000)
    for _ in range(1000):
        engine.finish(chess.Board())
    engine.send("stop", "go depth 6")
    assert engine.finish(chess.Board()).best.depth == 6


def test_isready_does_not_disturb_a_search(engine):
    engine.send("go infinite", *["isready"] * 50)
    lines = [line for _ in range(50) for line in engine.read_until("readyok")[:-1]]
    lines += [line for _ in range(50) for line in engine.ask()]
    assert lines == starting_with("info depth", lines)
    engine.send("stop")
    Search(chess.Board(), lines + engine.read_until("bestmove"))


def test_commands_sent_during_a_search_wait_for_its_end(engine):
    engine.changed |= {"Hash", "MultiPV"}
    engine.send("go infinite")
    early = engine.read_until("info depth")
    early += engine.ask(
        "setoption name Hash value 32",
        "setoption name MultiPV value 2",
        "setoption name MultiPV value abc",
        "position startpos moves e2e4",
    )
    *lines, warning = early + engine.ask("stop")
    assert {len(infos) for infos in Search(chess.Board(), lines).sets} == {1}
    assert warning == "info string warning: MultiPV is unchanged: 'abc' is not a whole number"
    board = chess.Board()
    board.push_uci("e2e4")
    engine.send("go depth 3")
    assert len(engine.finish(board).sets[-1]) == 2


def test_the_end_of_input_finishes_bounded_searches_and_stops_the_others(device):
    searches = ["go depth 12", "go infinite", "go", "go ponder wtime 100 btime 100", "go depth 5"]
    result = run(stdin="\n".join([f"setoption name Device value {device}", *searches]))
    assert result.returncode == 0
    lines = result.stdout.splitlines()
    ends = [index for index, line in enumerate(lines) if line.startswith("bestmove")]
    assert len(ends) == len(searches)
    assert lines[ends[0] - 1].startswith("info depth 12 ")
    assert lines[ends[-1] - 1].startswith("info depth 5 ")


@pytest.mark.parametrize("ending", ["quit", "close"])
def test_a_running_search_ends_with_the_program(cpu_engine, ending):
    cpu_engine.send("go depth 99" if ending == "quit" else "go infinite")
    cpu_engine.read_until("info depth")
    if ending == "quit":
        cpu_engine.send("quit")
    else:
        cpu_engine.process.stdin.close()
    cpu_engine.read_until("bestmove")
    assert cpu_engine.process.wait(HANG_SECONDS) == 0


def test_debug_gives_a_line_for_each_launch(engine, device):
    engine.send("debug on")
    if device == "cpu":
        assert engine.search(chess.STARTING_FEN, "depth 10").notes == []
        return
    # A short search may end before its first launch does, and does not wait long for that.
    engine.send("position startpos", "go infinite")
    lines = engine.read_until("info string")
    engine.send("stop")
    for line in starting_with("info string", lines + engine.read_until("bestmove")):
        assert line.startswith("info string launch ")
        fields = dict(zip(line.split()[3::2], map(int, line.split()[4::2]), strict=True))
        assert {"jobs", "nodes", "gpu_us", "latency_us", "longest_job_us", "nps"} <= fields.keys()
    engine.send("debug off")
    assert engine.search(chess.STARTING_FEN, "depth 6", "e2e4").notes == []


@pytest.mark.parametrize("lines", [1, 4])
@pytest.mark.parametrize("mode", ["infinite", "ponder wtime 1 btime 1"])
def test_open_ended_searches_keep_the_sim_device_at_work(mode, lines):
    with Engine() as engine:
        engine.set("Device", "sim")
        engine.set("MultiPV", lines)
        engine.send("debug on", f"go {mode}")
        launches_with_jobs = 0
        while launches_with_jobs < 3:
            line = engine.read_until("info ")[-1]
            assert not line.startswith("info depth 20 "), "the CPU is searching alone"
            if line.startswith("info string launch jobs "):
                launches_with_jobs += int(line.split()[4]) > 0

"""Time to depth, and the comparison of such runs."""

import json

import pytest

from tool_support import call_tool


def write_run(path, name, milliseconds, **more):
    fields = {"version": 1, "name": name, "digest": "ab", "milliseconds": milliseconds} | more
    path.write_text(json.dumps(fields))
    return path


def test_each_depth_is_timed(program, tmp_path):
    book = tmp_path / "book.epd"
    book.write_text("4k3/pp6/8/8/8/8/PPP5/4K3 w - -\nr3k3/pp6/8/8/8/8/PP6/R3K3 b - -\n")
    result = call_tool(
        "time_to_depth.py", program, "--book", book, "--depth=7", "--option=Device=cpu"
    )
    assert result.returncode == 0, result.stderr
    run = json.loads(result.stdout)
    times = run.pop("milliseconds")
    assert [len(moves) for moves in run.pop("moves")] == [2] * 7
    assert len(run.pop("digest")) == 64
    assert run == {"version": 1, "name": "Device=cpu", "positions": 2}
    assert len(times) == 7 and times == sorted(times) and times[0] > 0


def test_engines_at_once_give_each_position_its_own_moves(program, tmp_path):
    book = tmp_path / "book.epd"
    book.write_text("".join(f"6k1/5ppp/{i}q{7 - i}/8/8/8/6PP/{i}R{6 - i}K w\n" for i in (1, 2, 3)))

    def moves(concurrency):
        flags = ["--depth=4", "--option=Device=cpu", f"--concurrency={concurrency}"]
        result = call_tool("time_to_depth.py", program, "--book", book, *flags)
        return json.loads(result.stdout)["moves"]

    alone = moves(1)
    assert sorted(alone[-1]) == ["b1b6", "c1c6", "d1d6"]
    assert moves(2) == moves(9) == alone


def test_moves_are_compared_with_the_last_of_the_reference(tmp_path):
    def run(name, *moves, **more):
        by_depth = [["a", "b", "c", "d"]] * 5 + [list(each) for each in moves]
        return write_run(tmp_path / name, name, [1] * len(by_depth), moves=by_depth, **more)

    base, other = run("base", "abcd", "wxcd"), run("other", "wbyz")
    deep = run("deep", "abcd", "abcd", "wxyz")
    assert call_tool("speedup.py", base, other, "--reference", deep).stdout.splitlines()[5:] == [
        "Agreement with deep at depth 8:",
        "",
        "| Depth | base | other |",
        "|--:|--:|--:|",
        "| 6 | 0% | 75% |",
        "| 7 | 50% |  |",
    ]
    for reference, cause in [
        (write_run(tmp_path / "old", "old", [1] * 6), "'old' has no moves"),
        (run("far", "abcd", digest="cd"), "different positions"),
    ]:
        result = call_tool("speedup.py", base, other, "--reference", reference)
        assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr


def test_a_missing_gpu_is_not_timed_as_though_it_were_there(program, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    book = tmp_path / "book.epd"
    book.write_text("4k3/pp6/8/8/8/8/PPP5/4K3 w - -\n")
    result = call_tool("time_to_depth.py", program, "--book", book, "--depth=2")
    assert (result.returncode, result.stdout) == (1, "")
    assert "searching on the CPU" in result.stderr


def test_runs_are_compared_at_the_depths_that_they_share_with_the_base(tmp_path):
    base = write_run(tmp_path / "a.json", "slow", [1] * 5 + [8, 30])
    deeper = write_run(tmp_path / "b.json", "deeper", [1] * 5 + [4, 10, 20])
    shallower = write_run(tmp_path / "c.json", "shallower", [1] * 5 + [16])
    result = call_tool("speedup.py", base, deeper, shallower, "--plot", tmp_path / "plot.png")
    assert result.stdout.splitlines() == [
        "| Depth | slow, ms | deeper | shallower |",
        "|--:|--:|--:|--:|",
        "| 6 | 8.0 | 2.00 | 0.50 |",
        "| 7 | 30.0 | 3.00 |  |",
    ]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["plot.png", "plot.svg", "plot.pdf"])
def test_a_plot_replaces_only_an_earlier_one(tmp_path, name):
    run, plot = write_run(tmp_path / "a.json", "a", [1] * 6), tmp_path / name
    assert [call_tool("speedup.py", run, run, "--plot", plot).returncode for _ in range(2)] == [
        0,
        0,
    ]
    plot.write_text("my drawing")
    result = call_tool("speedup.py", run, run, "--plot", plot)
    assert (result.returncode, plot.read_text()) == (1, "my drawing")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "version 2, expected 1"),
        ({"digest": "cd"}, "different positions"),
        ({"milliseconds": [float("nan")] * 6}, "each depth up to 6"),
        ({"milliseconds": [1, 2]}, "each depth up to 6"),
        ({"milliseconds": None}, "not the output of time_to_depth.py"),
    ],
)
def test_a_run_that_cannot_be_compared_is_a_one_line_error(tmp_path, changes, cause):
    base, other = write_run(tmp_path / "a.json", "a", [1] * 6), tmp_path / "b.json"
    other.write_text(json.dumps(json.loads(base.read_text()) | changes))
    result = call_tool("speedup.py", base, other)
    (message,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "") and cause in message

"""The program on a mock of NVIDIA's driver."""

import json
import os
import re
import subprocess

import pytest

PROGRAM = os.environ["ROOKERY"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def words(*arguments):
    return [PROGRAM, *map(str, arguments)]


def environment(**settings):
    settings["LD_LIBRARY_PATH"] = os.environ["MOCK_DRIVER"]
    return os.environ | {name: str(value) for name, value in settings.items()}


def run(*arguments, stdin="", **settings):
    return subprocess.run(
        words(*arguments),
        input=stdin,
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def test_the_program_links_nothing_of_cuda():
    libraries = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert "libc." in libraries and "libcu" not in libraries


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"MOCK_VERSION": 11080}, "too old: it runs CUDA 11.8, and this program needs"),
        ({"MOCK_MISSING": "cuMemAlloc"}, "lacks cuMemAlloc; install a newer one"),
        ({"MOCK_INIT": 100}, "finds no GPU"),
        ({"MOCK_INIT": 803}, "restart the computer"),
        ({"MOCK_INIT": 999}, "CUDA failed while looking for a GPU: the mock refuses"),
        ({"MOCK_CAPABILITY": 61}, "compute capability 6.1, and Rookery needs 7.5"),
    ],
)
def test_an_unusable_driver_is_explained_and_leaves_the_cpu(settings, advice):
    found = run("devices", **settings)
    assert found.returncode == 0 and advice in found.stdout
    assert found.stdout.endswith("Search device: cpu\n")
    insisted = run("perft", 3, "--device", "gpu", **settings)
    assert insisted.returncode == 3 and advice in insisted.stderr


FENS = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k3/1P3p2/2n5/4P3/3p4/5B2/2P3p1/4K2R w Kq - 0 1",
    "r3k2r/pp3ppp/q3p3/3N4/8/8/PP3PPP/R2Q1RK1 w - - 0 1",
    "7k/8/5K2/8/8/8/8/R7 w - - 0 1",
]
ANALYSE = ["analyse", "--file", "-", "--device", "gpu", "--nodes", 300, "--format", "jsonl"]


def analyse(*flags, fens=FENS * 3, **settings):
    return run(*ANALYSE, *flags, stdin="\n".join(fens) + "\n", **settings)


def results(lines):
    return [json.loads(line) | {"time_ms": 0} for line in lines.splitlines()]


def usage(done):
    """The most megabytes that it held on the card, and its launches."""
    assert done.returncode == 0, done.stderr
    found = re.search(r"mock: (\d+) MB at most, 0 bytes left, (\d+) launches", done.stderr)
    return int(found[1]), int(found[2])


def test_analysis_depends_on_neither_the_slices_nor_the_batches():
    whole, cut = analyse(MOCK_SLICE=1000), analyse("--batch-size", 2, MOCK_SLICE=1)
    assert usage(cut)[1] > 10 * usage(whole)[1]
    assert len(results(whole.stdout)) == 12 and results(cut.stdout) == results(whole.stdout)


def test_games_do_not_depend_on_the_slices(tmp_path):
    flags = ["selfplay", "--device", "gpu", "--games", 2, "--nodes", 100, "--output"]
    whole = run(*flags, tmp_path / "whole", MOCK_SLICE=1000)
    cut = run(*flags, tmp_path / "cut", MOCK_SLICE=1)
    assert usage(cut)[1] > usage(whole)[1]
    assert (tmp_path / "cut").read_bytes() == (tmp_path / "whole").read_bytes()


def test_a_stream_that_swells_gets_more_warps_and_the_same_results():
    with subprocess.Popen(
        words(*ANALYSE), env=environment(MOCK_SLICE=1), text=True, **PIPES
    ) as process:
        print(FENS[0], file=process.stdin, flush=True)
        first = process.stdout.readline()
        rest, messages = process.communicate("\n".join((FENS * 3)[1:]) + "\n", timeout=120)
    at_once = analyse()
    assert results(first + rest) == results(at_once.stdout)
    assert f"mock: {usage(at_once)[0]} MB" in messages


def test_analysis_takes_only_the_memory_that_it_needs_and_leaves_half_of_a_small_card():
    one, many = usage(analyse(fens=FENS[:1]))[0], analyse()
    assert one + 6 < usage(many)[0]  # each warp's histories are 2.5 MB
    tight = analyse(MOCK_MEGABYTES=one + 8)
    assert usage(tight)[0] <= one + 4 and results(tight.stdout) == results(many.stdout)


@pytest.mark.parametrize(
    "arguments",
    [["duel", "default", "default", "--nodes", "1M"], ["perft", 1, "--hash", 500]],
    ids=lambda arguments: arguments[0],
)
def test_the_cap_holds(arguments):
    def megabytes(*flags):
        done = run(*arguments, "--device", "gpu", *flags, MOCK_LAUNCHES=0)
        return int(re.search(r"mock: (\d+) MB", done.stderr)[1])

    assert 64 < megabytes("--gpu-memory", 150) <= 150 < megabytes()


def test_a_launch_that_fails_ends_the_analysis():
    done = analyse(MOCK_SLICE=1, MOCK_LAUNCHES=3)
    assert done.returncode == 3 and "launching a kernel: the mock refuses" in done.stderr


def test_launches_are_timed_on_request():
    done = analyse(ROOKERY_LAUNCH_TIMES=1)
    assert f"batch_analysis_kernel: longest launch 1.5 ms, of {usage(done)[1]} in" in done.stderr


def test_a_launch_that_the_host_waits_for_is_flushed():
    assert run("devices").stdout.endswith("Search device: gpu\n")


@pytest.mark.parametrize("device", ["auto", "gpu"])
def test_only_auto_leaves_a_card_that_other_programs_keep_busy(device):
    searches = ["analyse", *["startpos"] * 4, "--movetime", 600, "--threads", 1, "--hash", 1]
    done = run(*searches, "--device", device, MOCK_BUSY_MICROSECONDS=100_000, MOCK_SLICE=2)
    assert done.returncode == 0
    assert done.stderr.count("other programs keep the GPU busy") == (device == "auto")


def test_the_check_tells_right_answers_from_wrong_ones_and_from_none():
    done = run("devices", "--check")
    assert done.returncode == 1
    assert "GPU 0: Mock, compute capability 8.6, 2 multiprocessors" in done.stdout
    assert "move counts: FAILED: the GPU's answer differs" in done.stdout
    assert "random games: FAILED: CUDA failed" in done.stdout
    assert "exact scores: the same" in done.stdout
    # The mock's workers start only once their dispatcher has ended the launch.
    assert "best move: FAILED: the GPU took no part" in done.stdout
    assert run("devices", "--check", MOCK_INIT=100).returncode == 3


@pytest.mark.parametrize("part", ["0", "3", "two"])
def test_a_part_of_the_card_must_be_one(part):
    assert "not a number from 1 to 2" in run("devices", ROOKERY_MULTIPROCESSORS=part).stdout

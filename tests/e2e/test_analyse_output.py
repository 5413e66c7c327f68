"""`analyse --file` with --output and --resume."""

import gzip
import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import HANG_SECONDS, PROGRAM, limit, run
from test_analyse_file import BACK_RANK_EPD, NO_KING, A, B, random_fens

NETWORK = Path(__file__).resolve().parents[2] / "engine/eval/default.nnue"
FLAGS = ["analyse", "--device", "cpu", "--threads", 2, "--depth", 1]
LINES = [f'{BACK_RANK_EPD} bm Ra8#; c0 "x";', NO_KING]
LINES += [f"{fen} ; c0 {number};" for number, fen in enumerate(random_fens(150))]
LONG_TEXT = "\n".join(LINES) + "\n"  # a third of its results is larger than a checkpoint
TEXT = "\n".join(LINES[:12]) + "\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").write_text(TEXT)


def label(*flags, **options):
    return run(*FLAGS, "--file", "in", *flags, **options)


def fill_disk(*flags, size):
    result = label(*flags, preexec_fn=limit(resource.RLIMIT_FSIZE, size))
    assert (result.returncode, "--resume goes on" in result.stderr) == (1, True)


def leave_unfinished(*flags):
    """As if it was killed in the middle of a row, some time after the checkpoint of all rows."""
    label("-o", "out.csv", *flags)
    stored = json.loads(Path("out.csv.resume").read_text())
    Path("out.csv.resume").write_text(json.dumps(stored | {"final_bytes": 0}))
    with Path("out.csv").open("a") as output:
        output.write("13,,rnbq")


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def assert_refused(reason, *flags, **options):
    before = files()
    result = label(*flags, **options)
    assert (result.returncode, reason in result.stderr, files()) == (1, True, before)


def start(*flags):
    command = [PROGRAM, *map(str, [*FLAGS, "--file", "-", "-o", "out.csv", *flags])]
    return subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1)


def await_text(process, name, text):
    deadline = time.monotonic() + HANG_SECONDS
    while not (Path(name).exists() and text in Path(name).read_text()):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.b.CSV", "csv"), ("a.jsonl", "jsonl"), ("a.epd", "epd"), ("a.txt", "text"), ("a", "text")],
)
def test_the_name_gives_the_format(name, form):
    assert label("-o", name).stdout == ""
    assert Path(name).read_text() == label("--format", form, "-o", "-").stdout


def test_a_finished_output_is_replaced_in_the_format_that_is_asked_for():
    label("-o", "out.csv")
    label("--output", "out.csv", "--format", "epd")
    assert Path("out.csv").read_text() == label("--format", "epd").stdout


def test_a_pipe_is_written_with_no_checkpoint():
    assert label("-o", "/dev/stdout").stdout == label().stdout
    assert_refused("not an ordinary file", "-o", "/dev/stdout", "--resume")


@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_the_input_is_never_overwritten(resume):
    label("-o", "out.csv")
    os.link("out.csv", "hard")
    os.symlink("out.csv", "soft")
    for name in ("out.csv", "hard", "soft"):
        assert_refused("the input is also the output", "--file", name, "-o", "out.csv", *resume)
    text = Path("out.csv").read_text()
    assert_refused("out.csv: ", "--file", "-", "-o", "out.csv", *resume, stdin=text)
    assert_refused("also its checkpoint", "--file", "out.csv.resume", "-o", "out.csv", *resume)


def test_only_a_finished_output_is_replaced():
    assert_refused("remove it", "--file", "/dev/null", "-o", "in")
    assert_refused("no checkpoint", "--file", "/dev/null", "-o", "in", "--resume")
    label("-o", "out.csv")
    Path("out.csv").write_text(Path("out.csv").read_text() + "my note\n")
    assert_refused("remove it", "-o", "out.csv")
    assert_refused("has changed", "-o", "out.csv", "--resume")
    Path("out.csv").unlink()
    leave_unfinished()
    assert_refused("add --resume", "-o", "out.csv")


@pytest.mark.parametrize(
    "flags",
    [
        "--format csv --keep --multipv 2",
        "--format csv --shard 2/3",
        "--format jsonl --device sim --batch-size 4",
        "--format text",
    ],
    ids=["keep", "shard", "sim", "text"],
)
def test_a_full_disk_loses_nothing(flags):
    Path("in").write_bytes(gzip.compress(LONG_TEXT.encode()))
    whole = label(*flags.split())
    again = [*flags.split(), "-o", "out", "--resume"]
    for third in (1, 2):
        fill_disk(*again, size=len(whole.stdout) * third // 3)
    for _ in range(2):
        result = label(*again, "--threads", 3)
        assert (result.returncode, Path("out").read_text()) == (whole.returncode, whole.stdout)
        assert ("Solved: 1 of 1" in result.stderr) == ("Solved: 1 of 1" in whole.stderr)
    assert "positions/s" not in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_run_goes_on_after_a_signal(stop):
    with start("--keep") as process:
        process.stdin.write("\n".join(LINES[:5]) + "\n")
        await_text(process, "out.csv", "\n5,")
        assert "another run" in label("--keep", "-o", "out.csv", "--resume").stderr
        if stop == signal.SIGKILL:
            await_text(process, "out.csv.resume", '"rows":5,')
            process.stdin.write(f"{LINES[5]}\n")
            await_text(process, "out.csv", "\n6,")
        process.send_signal(stop)
        process.wait(HANG_SECONDS)
    result = label("--keep", "-o", "out.csv", "--resume", "--file", "-", stdin=TEXT)
    assert (result.returncode, "resuming after line" in result.stderr) == (1, True)
    assert Path("out.csv").read_text() == label("--keep", "--format", "csv").stdout


def test_a_run_goes_on_after_its_sender_died_in_a_line():
    again = ["--file", "-", "-o", "out.csv", "--resume"]
    label(*again, stdin=TEXT[: TEXT.index(LINES[9]) + 20])
    assert "resuming after line 9;" in label(*again, stdin=TEXT).stderr
    assert Path("out.csv").read_text() == label("--format", "csv").stdout


def test_rows_after_an_unanswered_one_are_not_counted_as_done():
    with start("--depth", 100) as process:
        process.stdin.write(f"{B}\n{A}\n{B}\n")  # the second would never end
        await_text(process, "out.csv.resume", '"rows":1,')
        process.send_signal(signal.SIGINT)
        assert process.wait(HANG_SECONDS) == 130
    stored = json.loads(Path("out.csv.resume").read_text())
    header, first, *_ = Path("out.csv").read_text().splitlines(keepends=True)
    assert (stored["rows"], stored["output_bytes"]) == (1, len(header + first))


def test_other_settings_are_refused():
    leave_unfinished()
    changes = ["--depth 3", "--nodes 1k", "--movetime 9", "--multipv 1", "--keep", "--puzzles"]
    changes += ["--fen-column a", "--chess960", "--shard 1/2", "--hash 7", "--format epd"]
    changes += ["--device sim", "--parallel search", "--syzygy ."]
    for flag, *value in [*map(str.split, changes), ["--eval-file", NETWORK]]:
        assert_refused(f"its {flag} was different", "-o", "out.csv", "--resume", flag, *value)
    label("-o", "out.csv", "--resume")
    assert Path("out.csv").read_text() == label("--format", "csv").stdout


def test_another_build_of_the_same_version_is_refused():
    leave_unfinished()
    other = Path("other")
    other.write_bytes(Path(PROGRAM).read_bytes() + b"\0")
    other.chmod(0o755)
    command = [other.resolve(), *map(str, FLAGS), "--file", "in", "-o", "out.csv", "--resume"]
    result = subprocess.run(
        command, check=False, capture_output=True, text=True, timeout=HANG_SECONDS
    )
    assert (result.returncode, "its build of Rookery was different" in result.stderr) == (1, True)


def test_other_input_is_refused():
    again = ["-o", "out.csv", "--resume"]
    leave_unfinished()
    Path("in").write_text(TEXT.replace("c0 9;", "c0 8;"))
    assert_refused("its input was different", *again)
    Path("out.csv").unlink()
    leave_unfinished()
    assert_refused("its input was different", *again, "--file", "-", stdin=TEXT)
    assert_refused("its input was longer", *again, "--file", "-", stdin=LINES[0])


def test_a_changed_output_or_a_strange_checkpoint_is_refused():
    again = ["-o", "out.csv", "--resume"]
    leave_unfinished()
    stored, rows = json.loads(Path("out.csv.resume").read_text()), Path("out.csv").read_text()
    assert (stored["format"], stored["version"]) == ("rookery analyse checkpoint", 1)
    for changed in (rows[:500], rows.replace("Ra8#", "Rb8#")):
        Path("out.csv").write_text(changed)
        assert_refused("has changed", *again)
    for reason, text in [
        ("of version 2", json.dumps(stored | {"version": 2})),
        ("is damaged", json.dumps(stored | {"rows": -1})),
        ("not a checkpoint", "my notes"),
    ]:
        Path("out.csv.resume").write_text(text)
        assert_refused(reason, *again)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--file in --resume", "needs --output"),
        ("-o out.csv", "need --file"),
        ("--file in -o", "-o needs a value"),
        ("--file in -o out.tsv", "add --format"),
        ("--file in -o out.csv.gz --format csv", "plain text"),
    ],
)
def test_wrong_usage(arguments, reason):
    result = run("analyse", *arguments.split())
    assert (result.returncode, reason in result.stderr, list(files())) == (2, True, ["in"])

"""No command destroys a file of the user's, or reads its own output."""

import json
import os
import subprocess

import pytest
from driver import HANG_SECONDS, PROGRAM, run

BARE_KINGS = "8/8/8/8/8/8/8/K6k w - -"
ANALYSE = '"$0" analyse --device cpu --depth 1 --format epd --file'
READERS = {
    "analyse": (f"{ANALYSE} q", f"{BARE_KINGS}\n"),
    "analyse_stdin": (f"{ANALYSE} - < q", f"{BARE_KINGS}\n"),
    "perft": ('"$0" perft --format jsonl --suite q', f"{BARE_KINGS} ;D1 3\n"),
    "uci": ('"$0" < q', "isready\n"),
}


def shell(script, folder):
    """The limit on a file's size ends a command that feeds on itself."""
    return subprocess.run(
        ["sh", "-c", f"ulimit -f 8000; {script}", PROGRAM],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
        check=False,
    )


@pytest.mark.parametrize(("command", "line"), READERS.values(), ids=READERS)
@pytest.mark.parametrize("redirection", [">> q", ">> link", "2>> q", ">> q 2>&1"])
def test_output_into_the_input_is_refused(tmp_path, command, line, redirection):
    (tmp_path / "q").write_text(line)
    os.link(tmp_path / "q", tmp_path / "link")
    done = shell(f"{command} {redirection}", tmp_path)
    assert (done.returncode, (tmp_path / "q").read_text()) == (1, line)
    assert "&" in redirection or "the input is also the output" in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["analyse", "perft"])
def test_output_that_a_pipeline_adds_to_the_input_is_not_read(tmp_path, name):
    command, line = READERS[name]
    (tmp_path / "q").write_text(line * 500)
    done = shell(f"{command} | tee -a q", tmp_path)
    assert len(done.stdout.splitlines()) == 500


def test_the_log_goes_neither_into_the_commands_nor_into_a_binary_file(tmp_path):
    script = "".join(f"setoption name Debug Log File value {name}\n" for name in ("q", "net"))
    (tmp_path / "q").write_text(f"{script}d\n")
    (tmp_path / "net").write_bytes(b"ROOKNNUE\2\0\0\0")
    done = shell('"$0" < q', tmp_path)
    assert "the commands come from q" in done.stdout
    assert "net is not a text file" in done.stdout
    assert (tmp_path / "q").read_text() == f"{script}d\n"
    assert (tmp_path / "net").read_bytes() == b"ROOKNNUE\2\0\0\0"


def test_a_checkpoint_spares_its_neighbours_and_its_link(tmp_path):
    neighbours = [tmp_path / name for name in ("link.new", "count.new", "count.0.new")]
    for path in neighbours:
        path.write_text("mine")
    (tmp_path / "count").touch()
    (tmp_path / "link").symlink_to("count")
    assert run("perft", 3, "--checkpoint", tmp_path / "link").stdout == "8902\n"
    assert [path.read_text() for path in neighbours] == ["mine"] * 3
    assert (tmp_path / "link").is_symlink()
    assert json.loads((tmp_path / "count").read_text())["count"]["depth"] == 3


def test_a_file_that_takes_the_place_of_a_checkpoint_stays(tmp_path):
    path, notes = tmp_path / "count", tmp_path / "notes"
    notes.write_text("mine")
    command = [PROGRAM, "perft", "12", "--device=cpu", "--threads=1", "--checkpoint", path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not path.exists():
            assert process.poll() is None
        notes.replace(path)
        process.terminate()
        assert "as a checkpoint" in process.communicate(timeout=HANG_SECONDS)[1]
    assert path.read_text() == "mine"

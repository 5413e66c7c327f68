"""`analyse --file` on compressed files and pipes."""

import bz2
import gzip
import json
import lzma
import os
import random
import signal
import subprocess
import time

import pytest
from driver import HANG_SECONDS, run
from test_analyse_file import A, B, analyse, started


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.fixture(params=["gzip", "zstd", "bzip2", "xz"])
def pack(request):
    return {
        "gzip": gzip.compress,
        "zstd": zstd,
        "bzip2": lambda data: bz2.compress(data, 1),
        "xz": lambda data: lzma.compress(data, preset=0),
    }[request.param]


def long_rows(count=60):
    """They fill several blocks of every format."""
    chance = random.Random(1)
    return "".join(f"{B} # {chance.randbytes(5000).hex()}\n" for _ in range(count)).encode()


def test_files_and_pipes_read_as_plain_text_does(pack, tmp_path):
    parts = [f"id,fen\na,{A}\nb,{B[:9]}".encode(), f"{B[9:]}\nc,{A}".encode()]
    expected = analyse(b"".join(parts))[:2]
    assert [row["id"] for row in expected[1]] == ["a", "b", "c"]
    assert analyse(pack(b"".join(parts)))[:2] == expected
    path = tmp_path / "joined"
    path.write_bytes(b"".join(map(pack, parts)))
    assert analyse("", "--depth", 1, "--file", path)[:2] == expected
    assert analyse(pack(b""))[:2] == (0, [])


def test_looking_ahead_loses_nothing(pack):
    status, rows, errors = analyse(pack(long_rows(5)), "--depth", 30, device="sim")
    assert (status, len(rows), "one after another" in errors) == (0, 5, True)


def test_a_cut_off_file_gives_its_first_rows_and_an_error(pack):
    data = pack(long_rows())
    status, rows, errors = analyse(data[: len(data) * 3 // 4])
    assert (status, 25 < len(rows) < 50) == (1, True)
    assert [(row["line"], row["fen"]) for row in rows] == [(i + 1, B) for i in range(len(rows))]
    assert f"after line {len(rows)}: the compressed data is cut off or damaged" in errors


def test_damage_never_passes_in_silence(pack):
    data = pack(long_rows(1))
    middle = len(data) // 2
    changed = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    for damaged in (changed, data[:9], data[:-1], data + data[:5], data + b"and more"):
        status, _, errors = analyse(damaged)
        assert (status, "cut off or damaged" in errors) == (1, True)


def test_a_signature_may_come_in_pieces(pack):
    data = pack(f"{B}\n".encode())
    with started("--depth", 1) as process:
        for piece in (data[:1], data[1:]):
            os.write(process.stdin.fileno(), piece)
            time.sleep(0.05)
        assert json.loads(process.communicate(timeout=HANG_SECONDS)[0])["fen"] == B


@pytest.mark.parametrize("name", ["B", "BZh91", "P"])
def test_text_that_begins_like_a_signature_is_answered_at_once(name):
    with started("--depth", 1) as process:
        print(f"{name},{B}", file=process.stdin)
        assert json.loads(process.stdout.readline())["id"] == name


def test_an_interruption_ends_a_silent_compressed_pipe():
    with started("--depth", 1) as process:
        process.stdin.buffer.write(gzip.compress(long_rows(10))[:-100])
        process.stdin.buffer.flush()
        assert json.loads(process.stdout.readline())["line"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(HANG_SECONDS) == 130
        assert "damaged" not in process.stderr.read()


def test_a_perft_suite_must_be_unpacked(pack, tmp_path):
    (tmp_path / "suite").write_bytes(pack(f"{B} ;D1 17\n".encode()))
    result = run("perft", "--suite", tmp_path / "suite")
    assert (result.returncode, "unpack it" in result.stderr) == (1, True)

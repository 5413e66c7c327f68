"""Saving the tables to a file, and going on from it."""

import json
import lzma
import os
import resource
import signal
import struct
import subprocess
import zlib
from array import array
from pathlib import Path

import chess
import pytest
from driver import HANG_SECONDS, NO_GPU, PROGRAM, Engine, limit, run, starting_with
from test_tablebases import constant_table, has_tablebases

MIDDLEGAME = "r1b1k2r/1pp1bppp/3p4/1q2p3/p1n5/2PBPN2/PP3PPP/R1BQ1RK1 w kq - 6 15"
ENDGAME = "8/pp3pk1/2p1r1p1/3p4/3P1P2/2P3P1/PP1R2K1/8 w - - 0 30"
DEPTH = 15
SAVE, LOAD = "setoption name Save Hash to File", "setoption name Load Hash from File"
HEADER = struct.Struct("<8sIIQQII84sI")
ROOTS_BYTES = 32 * 2072
STORED = Path(__file__).with_name("version-1.hash.xz")
STORED_FEN = "6k1/8/8/3K4/8/p7/P7/R7 w - - 0 1"  # searched on sim with the flat network
STORED_LINE = ["a1f1", "g8h7"]


def start(device, path, **options):
    """With small tables. An underscore in an option's name is a space."""
    engine = Engine()
    options = {"Device": device, "Hash": 4, "GPU_Hash": 8, "Hash_File": path} | options
    for name, value in options.items():
        engine.set(name.replace("_", " "), value)
    return engine


def press(engine, button):
    (line,) = starting_with(("info string saved", "info string loaded"), engine.ask(button))
    return line


def nodes_to_depth(engine):
    return engine.search(MIDDLEGAME, "depth 8").best.numbers["nodes"]


def tables(path):
    """The entries of the CPU's table and the device's, read as the manual describes them."""
    data = path.read_bytes()
    magic, version, _, cpu, device, *_, checksum = HEADER.unpack_from(data)
    assert (magic, version, checksum) == (b"ROOKHASH", 1, zlib.crc32(data[: HEADER.size - 4]))
    assert data[-4:] == struct.pack("<I", zlib.crc32(data[HEADER.size : -4]))
    body = data[HEADER.size + ROOTS_BYTES : -4]
    assert len(body) == 16 * (cpu + device)
    return array("Q", body[: 16 * cpu]), array("Q", body[16 * cpu :])


def deepest(entries, least_depth=0):
    """For each position in each bucket, as far as an entry tells them apart, its greatest depth."""
    depths = {}
    for place, entry in enumerate(entries):
        if entry and entry >> 34 & 127 >= least_depth:
            position = place // 2, entry >> 44
            depths[position] = max(depths.get(position, 0), entry >> 34 & 127)
    return depths


def deep_keys(*some_tables):
    return {key for entries in some_tables for _, key in deepest(entries, 6)}


def holds_most_of(path, entries):
    wanted = deep_keys(entries)
    assert len(wanted) > 50
    return [len(wanted & deep_keys(table)) > 0.9 * len(wanted) for table in tables(path) if table]


def saved_again(engine, folder):
    engine.set("Hash File", folder / "again")
    press(engine, SAVE)
    return folder / "again"


@pytest.fixture(scope="module")
def night(device, tmp_path_factory):
    """A file that each device in turn saved, and the last line of its search."""
    path = tmp_path_factory.mktemp("hash") / "last night.hash"
    with start(device, path) as engine:
        last = engine.search(MIDDLEGAME, f"depth {DEPTH}").best
        sizes = "Hash 4" if device == "cpu" else "Hash 4 and GPU Hash 8"
        assert press(engine, SAVE) == f"info string saved {sizes} to {path}"
    assert os.listdir(path.parent) == [path.name]
    return path, last


def join(path, cpu_file, device_file):
    """Writes a file whose two tables are the CPU's tables of two others."""
    cpu, other = tables(cpu_file)[0], tables(device_file)[0]
    data = device_file.read_bytes()
    fields = list(HEADER.unpack_from(data))
    fields[3:5] = len(cpu) // 2, len(other) // 2
    header = HEADER.pack(*fields)[:-4]
    body = data[HEADER.size :][:ROOTS_BYTES] + cpu.tobytes() + other.tobytes()
    path.write_bytes(b"".join(p + struct.pack("<I", zlib.crc32(p)) for p in (header, body)))


@pytest.fixture(scope="module")
def fixed_files(tmp_path_factory):
    """Files with one table and with two, the same in every run, as one thread filled them. In a
    device's own file, scheduling decides which entries each table has."""
    folder = tmp_path_factory.mktemp("fixed")
    searches = {"one": (MIDDLEGAME, 4), "device": (MIDDLEGAME, 8), "cpu": (ENDGAME, 4)}
    for name, (fen, megabytes) in searches.items():
        with start("cpu", folder / name, Hash=megabytes) as engine:
            engine.search(fen, f"depth {DEPTH}")
            press(engine, SAVE)
    join(folder / "two", folder / "cpu", folder / "device")
    return folder / "one", folder / "two"


@pytest.fixture
def fixed_night(device, fixed_files):
    """With the tables and sizes of `night`."""
    return fixed_files[device != "cpu"]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_new_process_goes_on_from_the_last_iteration(device, night, threads):
    path, last = night
    with start(device, path, Threads=threads) as engine:
        press(engine, LOAD)
        search = engine.search(MIDDLEGAME, f"depth {DEPTH + 1}")
    (first,) = search.sets[0]
    assert (first.depth, first.score, first.pv) == (DEPTH, last.score, last.pv)
    assert (first.numbers["nodes"], search.best.depth) == (0, DEPTH + 1)


@pytest.mark.parametrize(
    ("fen", "limits", "lines"),
    [
        (MIDDLEGAME, "depth 3", 1),
        (MIDDLEGAME, "nodes 5000", 2),
        (MIDDLEGAME, "nodes 5000 searchmoves h2h3", 1),
        (MIDDLEGAME, "wtime 300 btime 300", 1),
        (MIDDLEGAME.replace(" 6 ", " 96 "), "nodes 5000", 1),
    ],
    ids=["shallower", "more lines", "searchmoves", "clock", "fifty moves"],
)
def test_another_question_begins_at_depth_1(night, fen, limits, lines):
    with start("cpu", night[0], MultiPV=lines) as engine:
        press(engine, LOAD)
        assert engine.search(fen, limits).sets[0][0].depth == 1


def test_several_lines_and_positions_go_on(device, tmp_path):
    with start(device, tmp_path / "hash", MultiPV=3) as engine:
        last = {
            fen: engine.search(fen, "depth 8").sets[-1] for fen in (MIDDLEGAME, chess.STARTING_FEN)
        }
        press(engine, SAVE)
        engine.set("MultiPV", 2)
        engine.ask("ucinewgame")
        press(engine, LOAD)
        for fen, lines in last.items():
            first = engine.search(fen, "depth 9").sets[0]
            assert [(i.depth, i.score, i.pv) for i in first] == [
                (8, i.score, i.pv) for i in lines[:2]
            ]


def test_tables_of_the_same_size_lose_no_position(device, night, tmp_path):
    with start(device, night[0]) as engine:
        engine.search(chess.STARTING_FEN, "depth 8")
        assert "deepest" not in press(engine, LOAD)
        again = tables(saved_again(engine, tmp_path))
    before = tables(night[0])
    assert any(before[1]) == (device != "cpu")
    assert list(map(deepest, again)) == list(map(deepest, before))


@pytest.mark.parametrize("megabytes", [1, 3, 7, 32])
def test_a_table_of_another_size_finds_the_results(fixed_night, megabytes):
    with start("cpu", fixed_night, Hash=megabytes) as engine:
        afresh = nodes_to_depth(engine)
        room_needed = 8 if any(tables(fixed_night)[1]) else 4
        assert ("deepest entries" in press(engine, LOAD)) == (megabytes < room_needed)
        assert nodes_to_depth(engine) < afresh / 2


def test_the_cpu_takes_over_the_devices_entries_and_a_device_the_cpus(
    device, fixed_night, tmp_path
):
    cpu, other = tables(fixed_night)
    with start("sim" if device == "cpu" else "cpu", fixed_night, Hash=8) as engine:
        press(engine, LOAD)
        assert all(holds_most_of(saved_again(engine, tmp_path), other or cpu))


@pytest.mark.parametrize("options", [{}, {"GPU_Plies": 4}], ids=["whole", "split"])
def test_what_a_gui_sends_after_the_load_loses_nothing(device, night, tmp_path, options):
    with start("cpu", night[0], Hash=1, GPU_Hash=1, **options) as engine:
        press(engine, LOAD)
        settings = {"Hash": 4, "Threads": 2, "Device": device, "GPU Hash": 8, "EvalFile": "<empty>"}
        commands = [f"setoption name {name} value {value}" for name, value in settings.items()]
        engine.ask("ucinewgame", *commands, "ucinewgame")
        again = tables(saved_again(engine, tmp_path))
    assert list(map(deepest, again)) == list(map(deepest, tables(night[0])))


def test_loaded_entries_outlive_searches_new_games_and_new_sizes(device, fixed_night, tmp_path):
    with start(device, fixed_night) as engine:
        press(engine, LOAD)
        for _ in range(3):
            engine.search(chess.STARTING_FEN, "nodes 200000")
            engine.ask("ucinewgame")
        engine.set("Hash", 6)
        engine.set("GPU Hash", 5)
        again = saved_again(engine, tmp_path)
        for entries in filter(None, tables(fixed_night)):
            assert all(holds_most_of(again, entries))
        before = again.read_bytes()
        (error,) = engine.ask("setoption name Clear Hash", SAVE)
        assert error == f"info string error: cannot save to {again}: the tables are empty"
        assert again.read_bytes() == before


def test_never_clear_hash_outlasts_a_new_game(tmp_path):
    with start("cpu", tmp_path / "unused", NeverClearHash="true") as engine:
        afresh = nodes_to_depth(engine)
        engine.ask("ucinewgame")
        assert nodes_to_depth(engine) == 0
        engine.set("Never Clear Hash", "false")
        engine.ask("ucinewgame")
        assert nodes_to_depth(engine) == afresh


def flip(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "empty": (lambda data: b"", "it is not a Rookery hash file"),
    "text": (lambda data: b'[Event "?"]\n' * 99, "it is not a Rookery hash file"),
    "version": (lambda data: data[:8] + b"\2" + data[9:], "format version 2"),
    "header cut": (lambda data: data[:50], "it is cut short"),
    "header": (lambda data: flip(data, 20), "its header is damaged"),
    "cut": (lambda data: data[:-1], "it is cut short"),
    "longer": (lambda data: data + b"\n", "it is too long"),
    "first root": (lambda data: flip(data, HEADER.size), "its checksum is wrong"),
    "last entry": (lambda data: flip(data, len(data) - 5), "its checksum is wrong"),
}


def test_a_bad_file_is_refused_and_leaves_the_tables_whole(device, night, tmp_path):
    bad = tmp_path / "bad"
    os.mkfifo(tmp_path / "pipe")
    with start(device, bad) as engine:
        engine.search(chess.STARTING_FEN, "depth 8")
        before = saved_again(engine, tmp_path).read_bytes()

        def refusal(path):
            engine.set("Hash File", path)
            (line,) = engine.ask(LOAD)
            assert line.startswith("info string error: ")
            return line

        for damage, cause in DAMAGE.values():
            bad.write_bytes(damage(night[0].read_bytes()))
            assert cause in refusal(bad)
        assert "No such file" in refusal(tmp_path / "missing")
        assert "not an ordinary file" in refusal(tmp_path)
        assert "not an ordinary file" in refusal(tmp_path / "pipe")
        assert "set the option Hash File" in refusal("<empty>")
        assert saved_again(engine, tmp_path).read_bytes() == before


def test_a_file_of_another_network_is_refused_by_name(flat_network, tmp_path):
    with start("cpu", tmp_path / "flat", EvalFile=flat_network) as engine:
        engine.search(MIDDLEGAME, "depth 3")
        press(engine, SAVE)
        press(engine, LOAD)
        assert "the network has changed" in engine.set("EvalFile", "<empty>")[0]
        (error,) = engine.ask(LOAD)
    checksum = zlib.crc32(flat_network.read_bytes())
    assert f"another network: flat network.nnue, with CRC-32 {checksum:08x}" in error


def test_the_stored_file_of_version_1_still_loads(device, flat_network, tmp_path):
    path = tmp_path / "stored"
    path.write_bytes(lzma.decompress(STORED.read_bytes()))
    with start(device, path, EvalFile=flat_network, Hash=1, GPU_Hash=1) as engine:
        assert press(engine, LOAD).startswith("info string loaded Hash 1 and GPU Hash 1 from ")
        again = tables(saved_again(engine, tmp_path))
        assert device == "cpu" or list(map(deepest, again)) == list(map(deepest, tables(path)))
        (resumed,) = engine.search(STORED_FEN, "nodes 1").sets[0]
        assert (resumed.depth, resumed.pv[:2]) == (9, STORED_LINE)
        assert move_in_file(engine, path, STORED_FEN, STORED_LINE[0]) == STORED_LINE[1]


def move_in_file(engine, path, fen, move):
    """The CPU's move for the position after `move`, looked up as the manual describes."""
    (line,) = starting_with("Key: ", engine.ask(f"position fen {fen} moves {move}", "d"))
    key, entries = int(line.removeprefix("Key: "), 16), tables(path)[0]
    bucket = (key & 0xFFFFFFFF) * (len(entries) // 2) >> 32
    entry = next(e for e in entries[2 * bucket : 2 * bucket + 2] if e >> 44 == key >> 44)
    return chess.Move(entry & 63, entry >> 6 & 63).uci()


def test_a_new_file_has_the_documented_layout(tmp_path):
    with start("cpu", tmp_path / "hash") as engine:
        line = engine.search(chess.STARTING_FEN, "depth 4").best.pv
        press(engine, SAVE)
        assert move_in_file(engine, tmp_path / "hash", chess.STARTING_FEN, line[0]) == line[1]


def tablebase_scores(path):
    scores = (abs((entry >> 16 & 0xFFFF ^ 0x8000) - 0x8000) for entry in tables(path)[0])
    return sum(31490 <= score < 31746 for score in scores)


def test_wins_from_tablebases_are_kept_only_with_the_tablebases(tmp_path):
    if not has_tablebases():
        pytest.skip("the program was built without tablebases")
    (tmp_path / "KQvK.rtbw").write_bytes(constant_table(chess.QUEEN))
    path = tmp_path / "hash"
    with start("cpu", path, SyzygyPath=tmp_path) as engine:
        engine.search("8/8/8/3kr3/8/8/8/KQ6 w - - 0 80", "depth 8")
        press(engine, SAVE)
    assert tablebase_scores(path) > 0
    with start("cpu", path) as engine:
        press(engine, LOAD)
        assert tablebase_scores(saved_again(engine, tmp_path)) == 0
        engine.set("SyzygyPath", tmp_path)
        assert tablebase_scores(saved_again(engine, tmp_path)) > 0
        engine.search(chess.STARTING_FEN, "depth 1")
        engine.set("SyzygyPath", "<empty>")
        assert tablebase_scores(saved_again(engine, tmp_path)) == 0
        assert any(tables(tmp_path / "again")[0])


def analysis(device, *flags):
    return ["analyse", MIDDLEGAME, "--device", device, "--gpu-hash", "8", "--threads", "1", *flags]


def test_one_command_begins_an_analysis_and_goes_on_with_it(device, tmp_path):
    path = tmp_path / "hash"
    flags = ["--format", "jsonl", "--load-hash", path, "--save-hash", path]
    first = run(*analysis(device, *flags, "--hash", 24, "--depth", 12))
    second = run(*analysis(device, *flags, "--nodes", 100))
    assert (first.returncode, second.returncode) == (0, 0)
    assert "does not exist yet" in first.stderr
    assert "loaded Hash 24" in second.stderr and "saved Hash 24" in second.stderr
    before, after = json.loads(first.stdout), json.loads(second.stdout)
    assert (after["depth"], after["pv"]) == (12, before["pv"])


def go_on(path, *flags):
    files = ["--load-hash", path, "--save-hash", path]
    result = run("analyse", "--threads", 1, "--depth", 1, *files, *flags, environment=NO_GPU)
    assert result.returncode == 0
    return result.stderr


@pytest.mark.parametrize(
    "flags", ["", "--device cpu", "--device sim --gpu-hash 1"], ids=["auto", "cpu", "small card"]
)
def test_the_default_table_takes_what_no_device_has_room_for(fixed_files, tmp_path, flags):
    path = tmp_path / "hash"
    path.write_bytes(fixed_files[1].read_bytes())
    messages = go_on(path, *flags.split())
    assert "saved Hash 8 " in messages and "deepest" not in messages
    for before in tables(fixed_files[1]):
        assert holds_most_of(path, before)[0]
    assert deepest(tables(fixed_files[1])[1], 6).keys() <= deepest(tables(path)[0]).keys()
    assert os.listdir(tmp_path) == ["hash"]


def test_the_default_table_stays_small_beside_a_device_with_room(fixed_files, tmp_path):
    path = tmp_path / "hash"
    path.write_bytes(fixed_files[1].read_bytes())
    assert "saved Hash 4 and GPU Hash 8 " in go_on(path, "--device", "sim", "--gpu-hash", 8)
    assert os.listdir(tmp_path) == ["hash"]


def test_a_file_that_found_too_little_room_is_kept_beside_the_new_one(fixed_files, tmp_path):
    path = tmp_path / "hash"
    for number, original in enumerate(fixed_files):
        path.write_bytes(original.read_bytes())
        messages = go_on(path, "--hash", 2)
        assert "saved Hash 2 " in messages and f"kept as hash.{number}.old" in messages
        assert "kept as" not in go_on(path)
    for number, original in enumerate(fixed_files):
        assert (tmp_path / f"hash.{number}.old").read_bytes() == original.read_bytes()


def test_ctrl_c_gives_the_result_and_saves(device, tmp_path):
    """The first position is mate, so its row shows that the searching has begun."""
    path = tmp_path / "hash"
    command = analysis(device, "--format", "jsonl", "--depth", "99", "--hash", "4")
    command[1:2] = ["R5k1/5ppp/8/8/8/8/8/6K1 b", MIDDLEGAME, "startpos"]
    with subprocess.Popen([PROGRAM, *command, "--save-hash", path], stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            job.wait(timeout=1)
        job.send_signal(signal.SIGINT)
        assert job.wait(timeout=HANG_SECONDS) == 130
        assert json.loads(job.stdout.read())["fen"] == MIDDLEGAME
    assert any(tables(path)[0])


def test_a_failed_save_leaves_the_old_file_and_nothing_else(device, night, tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        limit(resource.RLIMIT_FSIZE, 1 << 20)()

    path = tmp_path / "hash"
    path.write_bytes(night[0].read_bytes())
    flags = ["--depth", 3, "--hash", 4, "--save-hash", path]
    result = run(*analysis(device, *flags), preexec_fn=small_disk)
    assert result.returncode == 1 and f"cannot save to {path}: File too large" in result.stderr
    assert path.read_bytes() == night[0].read_bytes()
    assert os.listdir(tmp_path) == ["hash"]


@pytest.mark.parametrize(
    ("flag", "name", "cause"),
    [
        ("--save-hash", "games.pgn", "it is not a Rookery hash file"),
        ("--save-hash", "no/folder", "No such file"),
        ("--load-hash", "games.pgn", "it is not a Rookery hash file"),
        ("--load-hash", "missing", "No such file"),
    ],
)
def test_analyse_refuses_a_wrong_name_before_it_searches(tmp_path, flag, name, cause):
    (tmp_path / "games.pgn").write_text("1. e4 e5 2. Nf3 *\n")
    result = run(*analysis("cpu", "--depth", 99, "--hash", 1, flag, tmp_path / name))
    assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
    assert (tmp_path / "games.pgn").read_text() == "1. e4 e5 2. Nf3 *\n"


@pytest.mark.parametrize(
    ("limits", "megabytes"),
    [("--depth 5", 1), ("--movetime 3000", 16), ("--movetime 20000", 64), ("--nodes 40M", 128)],
)
def test_analyse_sizes_its_table_to_the_limits(tmp_path, limits, megabytes):
    flags = ["--device", "cpu", "--threads", 1, "--save-hash", tmp_path / "hash", *limits.split()]
    assert f"saved Hash {megabytes} " in run("analyse", "R5k1/5ppp/8/8/8/8/8/6K1 b", *flags).stderr


@pytest.mark.parametrize(("hash_mb", "gpu_hash", "size"), [(16, 0, 256), (32, 0, 512), (32, 9, 9)])
def test_the_gpus_table_follows_hash_unless_it_is_given(device, tmp_path, hash_mb, gpu_hash, size):
    if device != "gpu":
        pytest.skip("only a card has room for such tables")
    with start(device, tmp_path / "hash", GPU_Hash=gpu_hash) as engine:
        engine.set("Hash", hash_mb)
        engine.search(MIDDLEGAME, "depth 10")
        assert f"saved Hash {hash_mb} and GPU Hash {size} " in press(engine, SAVE)

"""`selfplay`, `duel` and `tune`. Starting a GPU is slow, so few tests run on one."""

import json
import re
import resource
import signal
import struct
import subprocess
import time
from collections import Counter, namedtuple

import chess
import pytest
from driver import HANG_SECONDS, NO_GPU, PROGRAM, is_over, limit, run

HEADER = b"ROOKDATA" + struct.pack("<II16x", 1, 32)
RECORD = struct.Struct("<Q16shHHBB")
Record = namedtuple("Record", "occupied pieces score move ply fifty flags")
LOSS, DRAW, WIN = range(3)
GAMES = 12


def play(command, *arguments, device="cpu"):
    ran = run(command, "--device", device, "--nodes", 100, *arguments)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def read_games(path):
    data = path.read_bytes()
    assert data.startswith(HEADER)
    games = []
    for record in map(Record._make, RECORD.iter_unpack(data[len(HEADER) :])):
        if not games or record.ply <= games[-1][-1].ply:
            games.append([])
        games[-1].append(record)
    return games


def selfplay(path, *arguments, device="cpu"):
    play("selfplay", "--output", path, "--games", GAMES, *arguments, device=device)
    return read_games(path)


def pieces_of(record):
    codes = int.from_bytes(record.pieces, "little")
    return {
        square: chess.Piece(codes >> 4 * index & 7, not codes >> 4 * index & 8)
        for index, square in enumerate(chess.SquareSet(record.occupied))
    }


def first_board(record):
    """Records hold no rights, so it has every right that its pieces allow."""
    board = chess.Board(None)
    board.set_piece_map(pieces_of(record))
    board.turn, board.halfmove_clock = not record.flags & 1, record.fifty
    board.fullmove_number = record.ply // 2 + 1
    board.set_castling_fen("KQkq")
    if record.fifty == 0 and record.move & 63 in range(chess.A4, chess.A6):
        target = record.move >> 6 & 63
        if board.piece_at(target ^ 8) == chess.Piece(chess.PAWN, not board.turn):
            board.ep_square = target
    return board


def replay(game):
    """Checks each record against python-chess, and returns the final board."""
    board = first_board(game[0])
    for record in game:
        assert pieces_of(record) == board.piece_map() and not is_over(board)
        assert (record.ply, record.fifty) == (board.ply(), board.halfmove_clock)
        move = chess.Move(record.move & 63, record.move >> 6 & 63, record.move >> 12 or None)
        move = board.parse_uci(move.uci())
        noisy = board.is_capture(move) or bool(move.promotion)
        assert record.flags & ~6 == (not board.turn) | board.is_check() << 3 | noisy << 4
        board.push(move)
    return board


def deserved_result(game, board):
    """For White, by the rules of docs/contributing/games.md."""
    scores = [-record.score if record.flags & 1 else record.score for record in game]
    if board.is_checkmate():
        return LOSS if board.turn == chess.WHITE else WIN
    if is_over(board):
        return DRAW
    if min(scores[-6:]) >= 1500 or max(scores[-6:]) <= -1500:
        return WIN if scores[-1] > 0 else LOSS
    # Positions of the opening, which are not recorded, can count towards a repetition.
    quiet = len(game) >= 70 and max(map(abs, scores[-12:])) <= 8
    assert quiet or len(game) == 400 or board.halfmove_clock > len(game), "the game is not over"
    return DRAW


def check_game(game):
    white = deserved_result(game, replay(game))
    for record in game:
        assert record.flags >> 1 & 3 == (WIN - white if record.flags & 1 else white)


def test_selfplay_records_whole_legal_games(device, tmp_path):
    games = selfplay(tmp_path / "games.bin", device=device)
    assert len({game[0][:2] for game in games}) == len(games) == GAMES
    assert {game[0].ply for game in games} == {8, 9}
    for game in games:
        check_game(game)


def test_a_seed_gives_the_same_games_on_any_number_of_threads(tmp_path):
    alone, together, other = (
        Counter(map(tuple, selfplay(tmp_path / f"{i}.bin", "--seed", seed, "--threads", threads)))
        for i, (seed, threads) in enumerate([(7, 1), (7, 3), (8, 1)])
    )
    assert alone == together and not alone & other


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interruption_leaves_whole_games(tmp_path, number):
    path = tmp_path / "games.bin"
    command = [PROGRAM, "selfplay", "--device", "cpu", "--nodes", "100", "--output", path]
    with subprocess.Popen([*command, "--seconds", str(HANG_SECONDS)], stderr=subprocess.PIPE) as p:
        while p.poll() is None and not (path.exists() and path.stat().st_size > len(HEADER)):
            time.sleep(0.005)
        p.send_signal(number)
        messages = p.communicate()[1].decode()
    assert p.returncode == 130 and "interrupted" in messages
    games = read_games(path)
    assert f" {len(games)} games" in messages
    check_game(games[0])
    check_game(games[-1])


def test_a_full_disk_leaves_whole_games(tmp_path):
    path, full = tmp_path / "games.bin", limit(resource.RLIMIT_FSIZE, 30001)
    ran = run("selfplay", "--device", "cpu", "--nodes", 100, "--output", path, preexec_fn=full)
    assert ran.returncode == 1 and "cannot write the positions: File too large" in ran.stderr
    games = read_games(path)
    assert f" {len(games)} games" in ran.stderr
    check_game(games[-1])


def test_an_existing_file_is_not_overwritten(tmp_path):
    path = tmp_path / "games.bin"
    path.write_text("precious")
    ran = run("selfplay", "--device", "cpu", "--games", 1, "--output", path)
    assert ran.returncode == 1 and f"{path}: File exists" in ran.stderr
    assert path.read_text() == "precious"


@pytest.fixture
def blind(tmp_path):
    """A player whose network calls every position level."""
    path = tmp_path / "blind.nnue"
    path.write_bytes(b"ROOKNNUE" + struct.pack("<IIIi", 1, 768, 512, 0) + bytes(2 * 771 * 512))
    return f"network={path}"


def duel(*arguments, device="cpu"):
    output = play("duel", "default", *arguments, "--format", "jsonl", device=device)
    return [json.loads(line) for line in output.splitlines()]


def games_in(row):
    return row["wins"] + row["draws"] + row["losses"]


def test_an_equal_player_is_exactly_level_and_a_crippled_one_loses(device, blind):
    equal, crippled = duel("default", blind, "--games", GAMES, device=device)
    assert (equal["player"], crippled["player"]) == ("default", blind)
    assert games_in(equal) == games_in(crippled) == GAMES
    assert equal["wins"] == equal["losses"] and equal["elo"] == 0
    assert crippled["losses"] - crippled["wins"] >= GAMES / 3 and crippled["elo"] < -50


def test_an_sprt_stops_early_at_the_same_game_on_any_number_of_threads(blind):
    (row,), (again,) = (duel(blind, "--sprt", "0,50", "--threads", n) for n in (1, 3))
    assert row == again and games_in(row) < 200
    assert row["sprt"] == "failed" and row["llr"] <= -2.944
    text = play("duel", blind, "default", "--sprt", "0,50")
    assert re.fullmatch(r"default: \+[\d.]+ \+/- [\d.]+ Elo in \d+ games \(.*\), .* passed\n", text)


def test_a_duel_together_finds_the_harmful_change_among_harmless_ones(blind):
    harmless = [
        f"{name}={value}" for name, value in [("aspiration_window", 40), ("singular_depth", 99)]
    ]
    rows = duel(harmless[0], blind, harmless[1], "--together", "--games", 60)
    assert [games_in(row) for row in rows] == [60] * 3
    assert rows[1]["elo"] < -rows[1]["margin"]
    assert max(abs(rows[0]["elo"]), abs(rows[2]["elo"])) < -rows[1]["elo"] / 2


def test_a_duel_together_refuses_two_changes_of_one_setting():
    result = run("duel", "default", "futility_base=1", "futility_base=2", "--together")
    assert result.returncode == 2 and "futility_base=2" in result.stderr


def test_settings_reach_the_search(tmp_path):
    usual, spelt_out, changed = (
        selfplay(tmp_path / f"{i}.bin", "--games", 2, "--player", player)
        for i, player in enumerate(
            ["default", f" delta_margin = {parameters()['delta_margin'][0]} ", "delta_margin=0"]
        )
    )
    assert usual == spelt_out != changed


def parameters():
    """By name: the default, the lowest and the highest value."""
    rows = map(str.split, run("tune", "--list").stdout.splitlines())
    return {row[0]: tuple(map(int, row[1::2])) for row in rows}


def test_tune_prints_settings_that_duel_takes(device):
    start = {"futility_margin": 100, "delta_margin": 200}
    player = ",".join(f"{name}={value}" for name, value in start.items())
    output = play("tune", *start, "--player", player, "--games", 40, device=device).strip()
    found = {name: int(value) for name, value in (item.split("=") for item in output.split(","))}
    assert found.keys() == start.keys() and found != start
    assert games_in(duel(output, "--games", 2)[0]) == 2


def test_tune_takes_every_parameter_unless_some_are_named():
    found = dict(item.split("=") for item in play("tune", "--games", 4).strip().split(","))
    assert list(found) == list(parameters())
    for name, (default, low, high) in parameters().items():
        assert low <= default <= high and low <= int(found[name]) <= high


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("selfplay", 2, "--output is needed"),
        ("selfplay --output new.bin --nodes 99", 2, "--nodes"),
        ("selfplay --output new.bin --games 0", 2, "--games"),
        ("selfplay --output absent/new.bin", 1, "absent/new.bin"),
        ("selfplay --output new.bin --player network=absent.nnue", 1, "absent.nnue"),
        ("duel default", 2, "a base and a challenger"),
        ("duel default new.nnue", 2, "network=FILE"),
        ("duel default courage=3", 2, "'courage'"),
        ("duel default futility_margin=much", 2, "futility_margin"),
        ("duel default futility_margin=1000000", 2, "futility_margin"),
        ("duel default default --sprt 5,0", 2, "the lower first"),
        ("duel default default --sprt 0,nan", 2, "--sprt"),
        ("duel default default --sprt 5", 2, "--sprt"),
        pytest.param("duel" + " default" * 66, 2, "more than 64 challengers", id="crowd"),
        ("tune courage", 2, "'courage'"),
    ],
)
def test_bad_settings_get_a_clear_error(tmp_path, arguments, status, cause):
    ran = run(*arguments.split(), "--device", "cpu", cwd=tmp_path)
    assert (ran.returncode, ran.stdout) == (status, "") and cause in ran.stderr
    assert not any(tmp_path.iterdir())


def test_without_a_card_auto_says_why_and_a_demand_fails(tmp_path):
    path = tmp_path / "games.bin"
    command = ["selfplay", "--output", path, "--games", 1, "--nodes", 100]
    assert run(*command, "--device", "gpu", environment=NO_GPU).returncode == 3
    assert not path.exists()
    ran = run(*command, environment=NO_GPU)
    assert ran.stderr.count("playing on the CPU: ") == 1 and len(read_games(path)) == 1


def test_a_duel_cut_short_counts_its_finished_pairs():
    flags = ["--nodes", 100, "--threads", 4, "--games", 10**6, "--seconds", 1, "--format", "jsonl"]
    result = run("duel", "default", "futility_margin=20", "--device", "cpu", *flags)
    row = json.loads(result.stdout)
    finished = int(result.stderr.splitlines()[-1].split()[2])
    # A finished game goes uncounted only if its partner is among the 12 under way.
    assert finished - 12 <= row["wins"] + row["draws"] + row["losses"] <= finished

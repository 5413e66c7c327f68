"""The network file, the seed network, and the engine's evaluation against the tools'."""

import re
import struct
import subprocess
from dataclasses import replace

import chess
import numpy as np
import pytest
import torch

import seed_network
from common.files import InputError
from network_file import Network, evaluate, opposite_view, read_network, write_network
from tool_support import inputs_of, pack_record, random_games, run_tool
from training.features import Encoder
from training.model import Model

BOARDS = [board for game in random_games(8) for board in game[::5]]
SEED = seed_network.seed_network()


def random_network(row_limit, lowest_output=-127):
    generator = np.random.default_rng(1)
    return Network(
        generator.integers(-row_limit, row_limit + 1, (768, 512)),
        generator.integers(-row_limit, row_limit + 1, 512),
        generator.integers(lowest_output, 128, (8, 2, 512)),
        np.arange(-4, 4) * 12345,
    )


def test_the_file_has_the_documented_layout(tmp_path):
    network, path = random_network(496), tmp_path / "net.nnue"
    write_network(network, path)
    data = path.read_bytes()
    assert data[:52] == b"ROOKNNUE" + struct.pack("<III8i", 2, 768, 512, *network.output_biases)
    weights = [*network.rows.flat, *network.biases, *network.output.flat]
    assert data[52:] == struct.pack(f"<{len(weights)}h", *weights)
    write_network(read_network(path), path)
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a Rookery network"),
        (lambda data: b"X" + data[1:], "not a Rookery network"),
        (lambda data: data[:8] + b"\3" + data[9:], "version 3"),
        (lambda data: data[:17] + b"\1" + data[18:], "shape 768x256"),
        (lambda data: data[:-1], "wrong size"),
        (lambda data: data + b"\0", "wrong size"),
        (lambda data: data[:52] + struct.pack("<h", -32768) + data[54:], "first-layer weight"),
        (lambda data: data[:-2] + struct.pack("<h", 128), "output weight"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, damage, message):
    path = tmp_path / "net.nnue"
    write_network(SEED, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read_network(path)


def test_a_refused_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "net.nnue"
    assert run_tool("seed_network.py", "--output", path).returncode == 0
    with pytest.raises(InputError, match="output bias"):
        write_network(replace(SEED, output_biases=np.full(8, 2**20 + 1)), path)
    assert evaluate(read_network(path), inputs_of(chess.Board())) == seed_network.TEMPO


def tapered_score(board):
    values = seed_network.own_values()
    total, phase = np.zeros(2), 0
    for square, piece in board.piece_map().items():
        own_square = square if piece.color == chess.WHITE else square ^ 56
        sign = 1 if piece.color == board.turn else -1
        total += sign * values[64 * (piece.piece_type - 1) + own_square]
        phase += seed_network.PHASE_WEIGHTS[piece.piece_type - 1]
    return (total[0] * phase + total[1] * (24 - phase)) / 24 + seed_network.TEMPO


def test_the_seed_network_computes_its_tapered_values():
    for board in BOARDS:
        assert evaluate(SEED, inputs_of(board)) == pytest.approx(tapered_score(board), abs=4)


@pytest.mark.parametrize("black", ["4k3/8/8", "rnbqkbnr/qqqqqqqq/8"])
def test_the_seed_network_counts_every_extra_queen(black):
    board = chess.Board(f"{black}/8/8/8/8/RNBQKBNR w - - 0 1")
    for square in range(chess.A2, chess.H2 + 1):
        before = evaluate(SEED, inputs_of(board))
        board.set_piece_at(square, chess.Piece(chess.QUEEN, chess.WHITE))
        assert 800 < evaluate(SEED, inputs_of(board)) - before < 1200


def engine_scores(program, network_path):
    commands = [f"setoption name EvalFile value {network_path}", "isready"]
    commands += [f"position fen {board.fen()}\neval" for board in BOARDS]
    script = "\n".join(["setoption name Device value cpu", *commands, "quit\n"])
    run = subprocess.run([program], input=script, capture_output=True, text=True, check=True)
    for_white = re.findall(r"Evaluation: (\S+) for White", run.stdout)
    return [
        round(100 * float(pawns)) * (1 if board.turn == chess.WHITE else -1)
        for pawns, board in zip(for_white, BOARDS, strict=True)
    ]


@pytest.mark.parametrize(
    "network",
    [SEED, random_network(30), random_network(496), random_network(496, lowest_output=120)],
    ids=["seed", "small", "extreme", "wrapping"],
)
def test_the_engine_equals_the_integer_reference(program, tmp_path, network):
    write_network(network, tmp_path / "net.nnue")
    expected = [evaluate(network, inputs_of(board)) for board in BOARDS]
    assert engine_scores(program, tmp_path / "net.nnue") == expected


def test_a_version_1_file_keeps_its_meaning(program, tmp_path):
    network, path = random_network(30), tmp_path / "net.nnue"
    table = np.vstack([network.rows, network.biases, network.output[0]]).astype("<i2")
    path.write_bytes(b"ROOKNNUE" + struct.pack("<IIIi", 1, 768, 512, 4321) + table.tobytes())

    def unmirrored_score(board):
        views = np.stack([inputs_of(board), opposite_view(inputs_of(board))])
        active = np.clip(network.biases + network.rows[views].sum(axis=1), 0, 255)
        return int((int((active**2 * network.output[0]).sum() / 255) + 4321) * 5 / 204)

    assert engine_scores(program, path) == list(map(unmirrored_score, BOARDS))
    start = read_network(path)
    assert (start.rows == network.rows).all() and (start.output == network.output[0]).all()
    assert start.output_biases.tolist() == [4321] * 8


def test_the_engine_is_close_to_the_float_model(program, tmp_path):
    model = Model(seed=3)
    with torch.no_grad():
        model.output *= torch.linspace(3, 6, 8)[:, None, None]
        model.output_biases += torch.linspace(0, 0.25, 8)
    write_network(model.quantise(), tmp_path / "net.nnue")
    records = torch.tensor([list(pack_record(board)) for board in BOARDS], dtype=torch.uint8)
    inputs = Encoder("cpu", torch.float32).encode(records)
    scores = engine_scores(program, tmp_path / "net.nnue")

    def errors(float_model):
        return np.abs(scores - 400 * float_model(inputs).detach().numpy())

    # With the same weights only the two divisions differ; rounding the weights adds noise.
    assert errors(Model.from_network(model.quantise())).max() < 1.1
    assert errors(model).mean() < 15 < np.std(scores) / 4

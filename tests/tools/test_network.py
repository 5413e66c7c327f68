"""The network file, the seed network, and the engine's evaluation against the tools'."""

import re
import struct
import subprocess

import chess
import numpy as np
import pytest
import torch

import seed_network
from network_file import evaluate, opposite_view, read_network, reorder_pairs, write_network
from rookery.files import InputError
from tool_support import inputs_of, pack_record, random_games, run_tool
from training.features import Encoder
from training.model import Model

BOARDS = [board for game in random_games(8) for board in game[::5]]
SEED = seed_network.seed_network()


# The documented layout: each part's type and shape.
LAYOUT = {
    "output_biases": ("<i4", 8),
    "rows": ("<i2", (6144, 1024)),
    "biases": ("<i2", 1024),
    "output": ("<i2", (8, 1024)),
    "dense1": ("i1", (8, 16, 1024)),
    "dense1_biases": ("<i4", (8, 16)),
    "dense2": ("i1", (8, 32, 32)),
    "dense2_biases": ("<i4", (8, 32)),
    "dense_output": ("i1", (8, 32)),
}


def random_network(row_limit, dense1_limit=127, lowest_output=-127):
    draw = np.random.default_rng(1).integers
    limits = {"rows": row_limit, "biases": row_limit, "dense1": dense1_limit}
    network = {}
    for name, (dtype, shape) in LAYOUT.items():
        limit = limits.get(name, 5000 if dtype == "<i4" else 127)
        network[name] = draw(lowest_output if name == "output" else -limit, limit + 1, shape)
    return network


def test_the_file_has_the_documented_layout(tmp_path):
    network, path = random_network(496), tmp_path / "net.nnue"
    write_network(network, path)
    parts = [network[name].astype(dtype).tobytes() for name, (dtype, _) in LAYOUT.items()]
    data = b"ROOKNNUE" + struct.pack("<III", 3, 6144, 1024) + b"".join(parts)
    assert path.read_bytes() == data
    write_network(read_network(path), path)
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a Rookery network"),
        (lambda data: b"X" + data[1:], "not a Rookery network"),
        (lambda data: data[:8] + b"\4" + data[9:], "version 4"),
        (lambda data: data[:17] + b"\1" + data[18:], "shape 6144x256"),
        (lambda data: data[:-1], "wrong size"),
        (lambda data: data + b"\0", "wrong size"),
        (lambda data: data[:52] + struct.pack("<h", -32768) + data[54:], "its rows is beyond"),
        (lambda data: data[:-1] + b"\x80", "its dense_output is beyond"),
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
    with pytest.raises(InputError, match="output_biases"):
        write_network(SEED | {"output_biases": np.full(8, 2**20 + 1)}, path)
    assert evaluate(read_network(path), inputs_of(chess.Board())) == seed_network.TEMPO


def test_the_seed_network_replaces_no_other_kind_of_file(tmp_path):
    (tmp_path / "notes").write_text("precious")
    assert (
        "not a Rookery network"
        in run_tool("seed_network.py", "--output", tmp_path / "notes").stderr
    )
    assert (tmp_path / "notes").read_text() == "precious"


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
    "limits", [(60, 8), (496,), (496, 127, 120)], ids=["small", "extreme", "wrapping"]
)
def test_the_engine_equals_the_integer_reference(program, tmp_path, limits):
    network = random_network(*limits)
    write_network(reorder_pairs(network, np.arange(512) * 5 % 512), tmp_path / "net.nnue")
    expected = [evaluate(network, inputs_of(board)) for board in BOARDS]
    assert engine_scores(program, tmp_path / "net.nnue") == expected


@pytest.mark.parametrize(("version", "buckets"), [(1, 1), (2, 8)])
def test_a_file_of_the_first_release_keeps_its_meaning(program, tmp_path, version, buckets):
    draw, path = np.random.default_rng(1).integers, tmp_path / "net.nnue"
    rows, biases = draw(-30, 31, (768, 512)), draw(-30, 31, 512)
    output, output_biases = draw(-127, 128, (buckets, 2, 512)), draw(-9999, 9999, buckets)
    table = np.vstack([rows, biases, *output]).astype("<i2")
    header = struct.pack(f"<8sIII{buckets}i", b"ROOKNNUE", version, 768, 512, *output_biases)
    path.write_bytes(header + table.tobytes())

    def documented_score(board, mirrors):
        views = np.stack([inputs_of(board), opposite_view(inputs_of(board))])
        for view, colour in zip(views, (board.turn, not board.turn), strict=True):
            view[:] ^= 7 * (mirrors and chess.square_file(board.king(colour)) >= 4)
        active = np.clip(biases + rows[views].sum(axis=1), 0, 255)
        bucket = (len(views[0]) - 1) // 4 % buckets
        return int(
            (int((active**2 * output[bucket]).sum() / 255) + output_biases[bucket]) * 5 / 204
        )

    assert engine_scores(program, path) == [documented_score(b, version == 2) for b in BOARDS]
    start = Model.from_network(read_network(path)).quantise()
    assert [evaluate(start, inputs_of(b)) for b in BOARDS] == [
        documented_score(b, True) for b in BOARDS
    ]


def test_the_model_rounds_as_the_engine_does(program, tmp_path):
    model, generator = Model(seed=3), torch.Generator().manual_seed(1)
    with torch.no_grad():
        for name in ("rows", "dense1", "dense2", "dense_output", "output_biases"):
            weights = model.get_parameter(name)
            weights += 0.05 * torch.randn(weights.shape, generator=generator)
        model.output.zero_()  # the engine alone gives these weights the products unrounded
    write_network(model.quantise(), tmp_path / "net.nnue")
    records = torch.tensor([list(pack_record(board)) for board in BOARDS], dtype=torch.uint8)
    predicted = 400 * model(Encoder("cpu").encode(records)).scores.detach().numpy()
    scores = engine_scores(program, tmp_path / "net.nnue")
    assert np.abs(scores - predicted).max() < 1.1 < np.std(scores) / 20

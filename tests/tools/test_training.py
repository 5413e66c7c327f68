"""The trainer and the win/draw/loss fit, on small files of random games."""

import json
import math
import random
import resource
import signal
import subprocess

import chess
import pytest
import torch

from common.files import InputError
from network_file import BUCKETS, evaluate, file_size, read_network, write_network
from tool_support import (
    DATA_HEADER,
    call_tool,
    inputs_of,
    material,
    pack_record,
    random_games,
    tool_command,
    write_data,
)
from training import records
from training.checkpoint import Progress, load_checkpoint, save_checkpoint
from training.dataset import load_dataset, shuffled_batches
from training.features import Encoder
from training.model import Model
from training.objective import CapturedBackward, Objective
from training.trainer import Schedule, make_optimizer

CPU = torch.device("cpu")
GAMES = random_games(60)
BOARDS = [board for game in GAMES[:6] for board in game[::3]]
START = chess.Board()
SMALL_RUN = ["--batch-size", 128, "--holdout", 10, "--device", "cpu"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def as_tensor(packed):
    return torch.tensor([list(record) for record in packed], dtype=torch.uint8)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    packed = [pack_record(board, material(board)) for game in GAMES for board in game]
    return write_data(tmp_path_factory.mktemp("data") / "games.bin", packed)


def train(*arguments):
    run = call_tool("train.py", *arguments)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_records_decode_to_the_documented_inputs():
    packed = as_tensor(map(pack_record, BOARDS))
    features = Encoder(CPU, torch.float32).encode(packed)
    for board, views, bucket in zip(BOARDS, *features, strict=True):
        assert bucket == (len(board.piece_map()) - 1) // 4
        for colour, view in zip((board.turn, not board.turn), views, strict=True):
            on_right = chess.square_file(board.king(colour)) >= 4
            seen = board.transform(chess.flip_horizontal) if on_right else board.copy()
            seen.turn = colour
            assert view.nonzero().flatten().tolist() == sorted(inputs_of(seen))
    assert torch.equal(packed, as_tensor(map(pack_record, BOARDS)))


def test_targets_blend_score_and_result():
    packed = as_tensor([pack_record(START, 400, result=0), pack_record(START, -400, result=2)])
    by_score = 1 / (1 + math.exp(-1))
    targets = Objective(None, result_weight=0.25).targets(packed)
    assert targets.tolist() == pytest.approx([0.75 * by_score, 0.75 * (1 - by_score) + 0.25])


def test_whole_games_are_held_out_and_unquiet_positions_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "CHUNK_RECORDS", 5)
    packed = []
    for game in range(7):  # a quiet position's score tells its game
        packed += [pack_record(START, game, ply=ply) for ply in (8, 9, 11)]
        unquiet = [(99, 8), (99, 16), (31746, 0), (-31746, 0), (-32768, 0)]
        for ply, (score, flags) in enumerate(unquiet, 32766):
            packed.append(pack_record(START, score, ply=ply, flags=flags))
    paths = [write_data(tmp_path / "games", packed), write_data(tmp_path / "empty", [])]
    dataset = load_dataset(paths * 2, 3, CPU)
    assert records.scores(dataset.validation).tolist() == sorted([0, 3, 6] * 3) * 2
    assert records.scores(dataset.training).tolist() == sorted([1, 2, 4, 5] * 3) * 2


def test_an_epoch_shows_every_position_once_in_a_new_order():
    packed = as_tensor(pack_record(START, score) for score in range(40))
    batches = shuffled_batches(packed, 10, seed=1, first_batch=0)
    seen = records.scores(torch.cat([next(batches) for _ in range(8)])).tolist()
    assert sorted(seen[:40]) == sorted(seen[40:]) == list(range(40))
    assert seen[:40] != seen[40:]


def test_a_partial_record_is_ignored_with_a_warning(tmp_path, capsys):
    record = pack_record(START)
    path = write_data(tmp_path / "games", [record, record, record[:20]])
    assert load_dataset([path], 2, CPU).records_read == 2
    assert "partial record" in capsys.readouterr().err


GOOD = pack_record(START)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "not a Rookery self-play file"),
        (b"1. e4 e5 " * 10, "not a Rookery self-play file"),
        (DATA_HEADER.replace(b"\1", b"\2"), "version 2"),
        (DATA_HEADER.replace(b"\x20", b"\x40"), "records of 64 bytes"),
        (DATA_HEADER, "too few games"),
        (DATA_HEADER + GOOD, "too few games"),
        (DATA_HEADER + GOOD + DATA_HEADER, "record 2 is damaged"),
        (DATA_HEADER + GOOD + bytes(32), "record 2 is damaged"),
        (DATA_HEADER + b"\xff" * 8 + GOOD[8:], "record 1 is damaged"),
        (DATA_HEADER + GOOD[:8] + b"\x77" + GOOD[9:], "record 1 is damaged"),
        (DATA_HEADER + pack_record(START, result=3), "record 1 is damaged"),
    ],
)
def test_a_bad_data_file_is_refused(tmp_path, contents, message):
    (tmp_path / "games").write_bytes(contents)
    with pytest.raises(InputError, match=message):
        load_dataset([tmp_path / "games"], 2, CPU)


def test_clipped_weights_fit_the_file_exactly(tmp_path):
    model = Model()
    for parameter in model.parameters():
        parameter.detach().fill_(-1000)
    model.clip()
    write_network(model.quantise(), tmp_path / "net.nnue")
    network = Model.from_network(read_network(tmp_path / "net.nnue")).quantise()
    assert (network.rows.max(), network.biases.max(), network.output.max()) == (-496, -496, -127)
    assert network.output_biases.max() == -(2**20)


def test_the_rate_warms_up_then_follows_the_nearer_limit():
    schedule = Schedule(positions=1000, seconds=10, peak_rate=1)
    assert schedule.rate(Progress()) == 0.01
    assert schedule.rate(Progress(positions=500, seconds=1)) == pytest.approx(0.5)
    assert schedule.rate(Progress(positions=100, seconds=5)) == pytest.approx(0.5)
    assert schedule.rate(Progress(seconds=11)) == 0.01


def gradient(model):
    return torch.cat([parameter.grad.flatten().cpu() for parameter in model.parameters()])


def reference_gradient(batch):
    model = Model()
    Objective(Encoder(CPU, torch.float32), 0.25).backward(model, batch)
    return gradient(model)


def test_bf16_gradients_follow_the_exact_ones(data):
    batch, model = load_dataset([data], 10, CPU).training[:256], Model()
    Objective(Encoder(CPU, torch.bfloat16), 0.25).backward(model, batch)
    exact = reference_gradient(batch)
    assert (gradient(model) - exact).norm() < 0.02 * exact.norm()


def test_a_step_never_reads_a_value_on_the_host():
    # A CUDA graph forbids that, and tensors on the meta device have no values to read.
    meta = torch.device("meta")
    model, batch = Model().to(meta), torch.empty(64, 32, dtype=torch.uint8, device=meta)
    Objective(Encoder(meta, torch.bfloat16), 0.25).backward(model, batch)
    assert all(weights.grad.stride() == weights.stride() for weights in model.parameters())


@needs_gpu
def test_the_captured_graph_gives_each_batch_its_own_gradients(data):
    gpu = torch.device("cuda")
    batches, model = load_dataset([data], 10, gpu).training.split(1024), Model().to(gpu)
    objective = Objective(Encoder(gpu, torch.bfloat16), 0.25)
    backward = CapturedBackward(objective, model, batches[0])
    for batch in batches[1:4]:
        backward(batch)
        exact = reference_gradient(batch.cpu())
        assert (gradient(model) - exact).norm() < 0.03 * exact.norm()


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=needs_gpu)])
def test_training_learns_material(tmp_path, device):
    # From fewer games, the network would learn the positions and not the rule.
    packed = [pack_record(board, material(board)) for game in random_games(200) for board in game]
    data = write_data(tmp_path / "games.bin", packed)
    output, plot = tmp_path / "net.nnue", tmp_path / "loss.png"
    flags = [*SMALL_RUN, "--device", device, "--result-weight", 0]
    summary = train(data, "--output", output, "--plot", plot, "--epochs", 2, *flags)
    assert summary["epochs"] == pytest.approx(2, abs=0.05)
    assert summary["quantised_validation_loss"] == pytest.approx(summary["validation_loss"], 0.2)
    assert plot.read_bytes().startswith(b"\x89PNG")
    unseen = [board for game in random_games(10, seed=2) for board in game]
    network = read_network(output)
    pairs = [(material(board), evaluate(network, inputs_of(board))) for board in unseen]
    assert torch.tensor(pairs).T.corrcoef()[0, 1] > 0.85

    # A run that starts from the result starts from its loss.
    flags += ["--init", output, "--seconds", 0.1, "--learning-rate", 1e-9]
    again = train(data, "--output", tmp_path / "again.nnue", *flags)
    assert again["validation_loss"] == pytest.approx(summary["quantised_validation_loss"], 0.01)


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(data, tmp_path):
    whole, parts = tmp_path / "whole.nnue", tmp_path / "parts.nnue"
    flags = [data, *SMALL_RUN, "--epochs", 4]
    train(*flags, "--output", whole)
    flags += ["--output", parts, "--checkpoint", tmp_path / "run.pt"]
    command = tool_command("train.py", *flags)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "M positions" in line)
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert parts.read_bytes() != whole.read_bytes()
    resumed = call_tool("train.py", *flags, "--resume")
    assert 0 < resumed.stderr.count("M positions") < 20
    assert parts.read_bytes() == whole.read_bytes()


def test_a_checkpoint_that_does_not_fit_costs_no_network(data, tmp_path):
    output, limits = tmp_path / "net.nnue", resource.getrlimit(resource.RLIMIT_FSIZE)
    flags = [*SMALL_RUN, "--positions", 256, "--reports", 1, "--checkpoint", tmp_path / "run.pt"]
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * file_size(BUCKETS), limits[1]))
    try:
        run = call_tool("train.py", data, "--output", output, *flags)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert run.returncode == 0 and "the checkpoint was not saved" in run.stderr
    assert list(tmp_path.iterdir()) == [output]


def test_a_bad_checkpoint_is_refused(tmp_path):
    model, path = Model(), tmp_path / "run.pt"
    optimizer = make_optimizer(model, 0)
    save_checkpoint(path, model, optimizer, Progress())
    good = path.read_bytes()
    torch.save(torch.load(path) | {"version": 3}, path)
    with pytest.raises(InputError, match="version 3"):
        load_checkpoint(path, model, optimizer)
    for contents in (b"", b"hello", DATA_HEADER, good[: len(good) // 2]):
        path.write_bytes(contents)
        with pytest.raises(InputError, match="not a Rookery checkpoint"):
            load_checkpoint(path, model, optimizer)


def test_bad_outputs_are_refused_before_training(data, tmp_path):
    for output, message in ((tmp_path / "no" / "net", "cannot write"), (data, "would overwrite")):
        run = call_tool("train.py", data, "--output", output)
        assert run.returncode == 1
        assert message in run.stderr


def test_the_wdl_fit_recovers_a_known_model(tmp_path):
    generator, packed = random.Random(1), []
    bare = chess.Board("4k3/8/8/8/8/8/8/4K3 b")
    for board, midpoint, spread in ((bare, 250, 60), (START, 120, 110)):
        for score in range(-600, 601, 20):
            win, loss = (1 / (1 + math.exp((midpoint - x) / spread)) for x in (score, -score))
            choices = [pack_record(board, score, result) for result in range(3)]
            packed += generator.choices(choices, [loss, 1 - win - loss, win], k=500)
    run = call_tool("fit_wdl.py", write_data(tmp_path / "games", packed))
    model = json.loads(run.stdout)
    assert model["midpoint"] == pytest.approx({"bare": 250, "opening": 120}, rel=0.05)
    assert model["spread"] == pytest.approx({"bare": 60, "opening": 110}, rel=0.05)

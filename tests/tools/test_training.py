"""The trainer and the win/draw/loss fit, on small files of random games."""

import json
import math
import random
import resource
import signal
import subprocess

import chess
import numpy as np
import pytest
import torch

from network_file import PART, evaluate, file_size, in_king_bucket, read_network, write_network
from rookery.files import InputError
from tool_support import (
    DATA_HEADER,
    call_tool,
    inputs_of,
    material,
    needs_gpu,
    pack_record,
    random_games,
    tool_command,
    write_data,
)
from training import records
from training.checkpoint import Progress, load_checkpoint, save_checkpoint
from training.dataset import load_dataset, shuffled_batches
from training.features import EMPTY, Encoder
from training.first_layer import first_layer, plain_products
from training.model import Model
from training.objective import CapturedBackward, Objective
from training.trainer import Schedule, make_optimizer

CPU = torch.device("cpu")
GAMES = random_games(60)
BOARDS = [board for game in GAMES[:6] for board in game[::3]]
START = chess.Board()
SMALL_RUN = ["--batch-size", 512, "--holdout", 10, "--device", "cpu"]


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
    planes, king_buckets, buckets = Encoder(CPU).encode(packed)
    assert buckets.tolist() == [(len(board.piece_map()) - 1) // 4 for board in BOARDS]
    for index, view in enumerate(planes.tolist()):
        seen = BOARDS[index // 2].copy()
        seen.turn ^= index % 2 == 1
        expected = sorted(in_king_bucket(inputs_of(seen)))
        assert (
            sorted(64 * plane + at for at, plane in enumerate(view) if plane != EMPTY) == expected
        )
        assert king_buckets[index] == expected[0] // 768
    assert torch.equal(packed, as_tensor(map(pack_record, BOARDS)))


def test_targets_blend_score_and_result():
    packed = as_tensor([pack_record(START, 300, result=0), pack_record(START, -300, result=2)])
    by_score = 1 / (1 + math.exp(-1))
    targets = Objective(None, None, result_weight=0.25).targets(packed)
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
    for name, values in Model.from_network(read_network(tmp_path / "net.nnue")).quantise().items():
        assert np.unique(values).tolist() == [-PART[name].limit]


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
    Objective(Encoder(CPU), torch.float32, 0.25).backward(model, batch)
    return gradient(model)


def test_bf16_gradients_follow_the_exact_ones(data):
    batch, model = load_dataset([data], 10, CPU).training[:256], Model()
    Objective(Encoder(CPU), torch.bfloat16, 0.25).backward(model, batch)
    exact = reference_gradient(batch)
    assert (gradient(model) - exact).norm() < 0.02 * exact.norm()


@needs_gpu
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_the_gpus_first_layer_equals_the_plain_one(data, dtype):
    gpu = torch.device("cuda")
    features, model = (
        Encoder(gpu).encode(load_dataset([data], 10, gpu).training[:4001]),
        Model().to(gpu),
    )
    with torch.no_grad():
        model.rows.normal_(0, 0.1)
    weights = [model.integers(name).detach().requires_grad_() for name in ("rows", "biases")]
    plain, tiled = plain_products(*weights, features), first_layer(*weights, features, dtype)
    assert torch.equal(plain, tiled.float())
    direction = torch.randn_like(plain)
    gradients = [torch.autograd.grad((each * direction).sum(), weights) for each in (plain, tiled)]
    for exact, found in zip(*gradients, strict=True):
        assert (found - exact).norm() < 0.01 * exact.norm()


@needs_gpu
def test_the_captured_graph_gives_each_batch_its_own_gradients(data):
    gpu = torch.device("cuda")
    batches, model = load_dataset([data], 10, gpu).training.split(1024), Model().to(gpu)
    objective = Objective(Encoder(gpu), torch.bfloat16, 0.25)
    backward = CapturedBackward(objective, model, batches[0])
    for batch in batches[1:4]:
        backward(batch)
        exact = reference_gradient(batch.cpu())
        assert (gradient(model) - exact).norm() < 0.03 * exact.norm()


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=needs_gpu)])
def test_training_learns_material(tmp_path, device):
    # From fewer games, the network would learn the positions and not the rule.
    boards = [board for game in random_games(500) for board in game[::3]]
    packed = [pack_record(board, material(board)) for board in boards]
    data = write_data(tmp_path / "games.bin", packed)
    output, plot = tmp_path / "net.nnue", tmp_path / "loss.png"
    flags = [*SMALL_RUN, "--device", device, "--result-weight", 0, "--reports", 2]
    flags += ["--batch-size", 256]
    summary = train(data, "--output", output, "--plot", plot, "--epochs", 2, *flags)
    assert summary["epochs"] == pytest.approx(2, abs=0.05)
    assert summary["quantised_validation_loss"] == pytest.approx(summary["validation_loss"], 0.01)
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
    flags = [data, *SMALL_RUN, "--positions", 4096, "--reports", 8]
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
    assert 0 < resumed.stderr.count("M positions") < 8
    assert parts.read_bytes() == whole.read_bytes()


def test_a_checkpoint_that_does_not_fit_costs_no_network(data, tmp_path):
    output, limits = tmp_path / "net.nnue", resource.getrlimit(resource.RLIMIT_FSIZE)
    flags = [*SMALL_RUN, "--positions", 256, "--reports", 1, "--checkpoint", tmp_path / "run.pt"]
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * file_size(), limits[1]))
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
    torch.save(torch.load(path) | {"version": 4}, path)
    with pytest.raises(InputError, match="version 4"):
        load_checkpoint(path, model, optimizer)
    for contents in (b"", b"hello", DATA_HEADER, good[: len(good) // 2]):
        path.write_bytes(contents)
        with pytest.raises(InputError, match="not a Rookery checkpoint"):
            load_checkpoint(path, model, optimizer)


def test_a_checkpoint_of_the_first_release_goes_on(tmp_path):
    generator = torch.Generator().manual_seed(1)
    shapes = {"rows": (768, 512), "output": (8, 2, 512), "biases": (512,), "output_biases": (8,)}
    ones = {"rows": 255, "output": 64, "biases": 255, "output_biases": 255 * 64}
    whole = {name: torch.randint(-30, 30, shapes[name], generator=generator) for name in shapes}
    old = {name: (whole[name] / ones[name]).requires_grad_() for name in shapes}
    old_optimizer = torch.optim.AdamW(old.values(), lr=0, fused=True)
    sum(weights.square().sum() for weights in old.values()).backward()
    old_optimizer.step()
    moments = old_optimizer.state_dict()["state"]
    progress = {"steps": 1, "positions": 512, "seconds": 2.5, "history": [{"positions": 512}]}
    contents = {
        "model": {name: old[name].detach() for name in old},
        "moments": moments,
        "progress": progress,
    }
    torch.save(contents | {"format": "rookery checkpoint", "version": 2}, tmp_path / "run.pt")

    model = Model()
    optimizer = make_optimizer(model, 0)
    assert load_checkpoint(tmp_path / "run.pt", model, optimizer) == Progress(**progress)
    network = model.quantise()
    assert (network["rows"] == np.tile(whole["rows"], (8, 2))).all() and not network[
        "dense_output"
    ].any()
    assert (network["biases"] == np.tile(whole["biases"], 2)).all()
    for name in ("output", "output_biases"):
        assert network[name].flatten().tolist() == whole[name].flatten().tolist()
    assert torch.equal(
        2 * optimizer.state[model.shared_rows]["exp_avg"][0, :, 512:], moments[0]["exp_avg"]
    )
    assert torch.equal(
        optimizer.state[model.output]["exp_avg_sq"].flatten(), moments[1]["exp_avg_sq"].flatten()
    )
    Objective(Encoder(CPU), torch.float32, 0).backward(model, as_tensor(map(pack_record, BOARDS)))
    optimizer.step()
    assert model.dense_output.any()


def test_bad_outputs_are_refused_before_training(data, tmp_path):
    other = write_data(tmp_path / "games-1.bin", [GOOD])
    for flags, message in (
        (["--output", tmp_path / "no" / "net"], "cannot write"),
        (["--output", data], "would overwrite another file of this run"),
        (["--output", other], "would overwrite a file that is not a Rookery network"),
        (["--output", tmp_path / "net", "--checkpoint", other], "not a Rookery checkpoint"),
    ):
        run = call_tool("train.py", *flags, data)
        assert run.returncode == 1 and message in run.stderr
    assert list(tmp_path.iterdir()) == [other] and other.read_bytes() == DATA_HEADER + GOOD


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

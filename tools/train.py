#!/usr/bin/env python3
"""Trains a network on a teacher's labels, or on self-play records.

See docs/contributing/training.md."""

import argparse
import itertools
import json
import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim import Optimizer

from common.ending import EXIT_INTERRUPTED, catch_interrupts, exit_with
from common.machine import BUILT_PROGRAM, PROCESSORS
from common.own_output import refuse_redirection_into
from network_file import check_replaceable, read_network, reorder_pairs, write_network
from rookery.arguments import count, fraction, non_negative, positive
from rookery.files import InputError
from training.checkpoint import Progress, load_checkpoint, read_checkpoint, save_checkpoint
from training.dataset import Dataset, load_dataset, shuffled_batches
from training.device import add_device_flag, choose_device, has_bf16
from training.features import Encoder
from training.model import Model
from training.objective import CapturedBackward, Objective
from training.stream import Replay, Stream, default_capacity, open_stream
from training.trainer import Schedule, Trainer, make_optimizer

DEFAULT_EPOCHS = 10
PRECISIONS = {"bf16": torch.bfloat16, "fp32": torch.float32}
PLOT_SUFFIXES = (".png", ".svg", ".pdf")

Data = Dataset | Stream


class Start(NamedTuple):
    model: Model
    optimizer: Optimizer
    progress: Progress


def add_teacher_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "in place of files, positions made as they are needed"
    ).add_argument
    add("--teacher", type=Path, metavar="FILE", help="the large network of Stockfish 17.1")
    add("--syzygy", metavar="PATH", help="tablebases, whose results overrule the teacher")
    add(
        "--nodes",
        type=count,
        default=100,
        help="a move, in the games that are sampled (default 100)",
    )
    add(
        "--reuse",
        type=positive,
        default=2.5,
        help="steps that a position is in, on average (default 2.5)",
    )
    add(
        "--buffer",
        type=count,
        help="positions to draw from (default: a quarter of the GPU's memory)",
    )
    add("--program", default=BUILT_PROGRAM, help="default: build/rookery")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", nargs="*", type=Path, help="files from `rookery selfplay` or `rookery sample`")
    add("--output", type=Path, required=True, help="the .nnue file to write")
    add("--checkpoint", type=Path, help="save the run here at every report")
    add("--plot", type=Path, help="draw the losses in this .png, .svg or .pdf file")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--init", type=Path, metavar="NETWORK", help="start from this .nnue file")
    start.add_argument("--resume", action="store_true", help="go on from --checkpoint")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--positions", type=count, help="run length, such as 500M")
    length.add_argument("--epochs", type=positive, help=f"run length (default {DEFAULT_EPOCHS})")
    add("--seconds", type=positive, help="run length, or a cap on either of the others")
    for flag, kind, default, meaning in (
        ("--batch-size", count, 16384, "positions a step"),
        ("--learning-rate", positive, 0.001, "at its peak"),
        ("--weight-decay", non_negative, 0.05, "AdamW's"),
        ("--result-weight", fraction, 0.07, "the game result's share of the target"),
        ("--holdout", count, 100, "one game in this many is for validation"),
        ("--reports", count, 20, "validations in a run"),
        ("--seed", count, 1, "for the first weights and the order of the data"),
    ):
        add(flag, type=kind, default=default, help=f"{meaning} (default {default})")
    add_teacher_flags(parser)
    add_device_flag(parser)
    add("--precision", choices=list(PRECISIONS), help="default: bf16 on a GPU that has it")
    add("--no-graph", action="store_true", help="do not capture the step in a CUDA graph")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = build_parser()
    args = parser.parse_args()
    if bool(args.data) == bool(args.teacher):
        parser.error("give either data files or --teacher")
    if args.teacher and (args.epochs or not (args.positions or args.seconds)):
        parser.error("with --teacher, give the run's length as --positions or --seconds")
    if args.resume and not args.checkpoint:
        parser.error("--resume needs --checkpoint")
    if args.holdout < 2:
        parser.error("--holdout must be 2 or more")
    if args.plot and args.plot.suffix not in PLOT_SUFFIXES:
        parser.error(f"--plot must end in one of {', '.join(PLOT_SUFFIXES)}")
    args.device = choose_device(parser, args.device)
    if args.precision == "bf16" and args.device.type == "cuda" and not has_bf16(args.device):
        parser.error("this GPU has no bf16")
    args.precision = args.precision or ("bf16" if has_bf16(args.device) else "fp32")
    return args


def check_outputs(args: argparse.Namespace) -> None:
    """Refuses now what would otherwise lose the run, or its data, at the end."""
    taken = {path.resolve() for path in args.data}
    for path in filter(None, (args.output, args.checkpoint, args.plot)):
        if path.is_dir() or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise InputError(f"{path}: cannot write a file there")
        if path.resolve() in taken:
            raise InputError(f"{path}: would overwrite another file of this run")
        taken.add(path.resolve())
    refuse_redirection_into(*args.data, args.teacher, args.init, args.output, args.checkpoint)
    check_replaceable(args.output)
    if args.checkpoint and args.checkpoint.is_file() and args.checkpoint.stat().st_size:
        read_checkpoint(args.checkpoint)


def load_data(args: argparse.Namespace) -> Dataset:
    started = time.monotonic()
    data = load_dataset(args.data, args.holdout, args.device)
    print(
        f"{data.records_read:,} records: {len(data.training):,} to train on, "
        f"{len(data.validation):,} to validate; {time.monotonic() - started:.1f} s "
        f"to load; {args.device}, {args.precision}",
        file=sys.stderr,
    )
    return data


def sample_command(args: argparse.Namespace, progress: Progress) -> list[str]:
    """The network that the run starts from plays the games. A resumed run gets other games."""
    words = [
        args.program,
        "sample",
        "--teacher",
        args.teacher,
        "--output",
        "-",
        "--nodes",
        args.nodes,
    ]
    words += ["--seed", args.seed + progress.steps, "--threads", PROCESSORS]
    words += ["--device", "gpu" if args.device.type == "cuda" else "cpu"]
    if args.init:
        words += ["--player", f"network={args.init}"]
    if args.syzygy:
        words += ["--syzygy", args.syzygy]
    return list(map(str, words))


def open_data(args: argparse.Namespace, progress: Progress) -> AbstractContextManager[Data]:
    if not args.teacher:
        return nullcontext(load_data(args))
    replay = Replay(args.buffer or default_capacity(args.device), args.reuse, args.batch_size)
    return open_stream(sample_command(args, progress), replay, args.device)


def plan_schedule(args: argparse.Namespace, data: Data) -> Schedule:
    if args.positions or args.epochs or not args.seconds:
        positions = args.positions or (args.epochs or DEFAULT_EPOCHS) * data.positions
    else:
        positions = math.inf
    return Schedule(positions, args.seconds or math.inf, args.learning_rate)


def batches_of(args: argparse.Namespace, data: Data, progress: Progress) -> Iterator[Tensor]:
    if isinstance(data, Stream):
        return data.batches(args.seed)
    size = min(args.batch_size, data.positions)
    return shuffled_batches(data.training, size, args.seed, progress.positions // size)


def build_trainer(
    args: argparse.Namespace, start: Start, data: Data, objective: Objective
) -> Trainer:
    model, optimizer, progress = start
    batches = batches_of(args, data, progress)
    first = next(batches)
    backward = (
        CapturedBackward(objective, model, first)
        if has_bf16(args.device) and not args.no_graph  # the plain first layer waits for the GPU
        else partial(objective.backward, model)
    )
    batches = itertools.chain([first], batches)
    return Trainer(model, optimizer, backward, batches, plan_schedule(args, data), progress)


def load_start(args: argparse.Namespace) -> Start:
    model = Model.from_network(read_network(args.init)) if args.init else Model(args.seed)
    model.to(args.device)
    optimizer = make_optimizer(model, args.weight_decay)
    progress = load_checkpoint(args.checkpoint, model, optimizer) if args.resume else Progress()
    return Start(model, optimizer, progress)


def report(trainer: Trainer, training_loss: float, validation_loss: float) -> None:
    if not math.isfinite(training_loss + validation_loss):
        raise InputError("the loss is no longer finite; lower the learning rate")
    progress = trainer.progress
    progress.history.append(
        {
            "positions": progress.positions,
            "training_loss": training_loss,
            "validation_loss": validation_loss,
        }
    )
    print(
        f"{trainer.schedule.done(progress):4.0%} {progress.positions / 1e6:9.1f} M positions, "
        f"{progress.positions / progress.seconds / 1e6:.2f} M/s, "
        f"training {training_loss:.6f}, validation {validation_loss:.6f}",
        file=sys.stderr,
    )


def keep_progress(path: Path, trainer: Trainer) -> None:
    """A full disk must not end a long run: the network is smaller, and may still fit."""
    try:
        save_checkpoint(path, trainer.model, trainer.optimizer, trainer.progress)
    except OSError as error:
        print(f"warning: the checkpoint was not saved: {error}", file=sys.stderr)


def export(args: argparse.Namespace, trainer: Trainer, data: Data, objective: Objective) -> None:
    """The CPU skips products four at a time, so those that are mostly zero go together."""
    shares = objective.active_shares(trainer.model, data.validation)
    network = reorder_pairs(trainer.model.quantise(), shares.argsort(stable=True).cpu().numpy())
    write_network(network, args.output)
    progress = trainer.progress
    exported = Model.from_network(network).to(args.device)
    summary = progress.history[-1] | {
        "quantised_validation_loss": objective.validation_loss(exported, data.validation),
        "epochs": progress.positions / data.positions,
        "seconds": progress.seconds,
        "positions_per_second": round(progress.positions / progress.seconds),
        "active_share": float(shares.mean()),
    }
    print(json.dumps(summary), flush=True)
    if args.plot:
        from training.plot import plot_losses  # matplotlib takes seconds to import

        plot_losses(progress.history, args.plot)


def has_run_dry(data: Data) -> bool:
    return isinstance(data, Stream) and data.has_ended


def run(args: argparse.Namespace, trainer: Trainer, data: Data, objective: Objective) -> None:
    caught = catch_interrupts()

    def interrupted() -> bool:
        return caught() or has_run_dry(data)

    for number in range(1, args.reports + 1):
        if trainer.schedule.done(trainer.progress) >= number / args.reports:
            continue
        loss = trainer.train_until(number / args.reports, interrupted)
        report(trainer, loss, objective.validation_loss(trainer.model, data.validation))
        if args.checkpoint:
            keep_progress(args.checkpoint, trainer)
        if interrupted():
            break


def main() -> int:
    args = parse_arguments()
    check_outputs(args)
    result_weight = 0 if args.teacher else args.result_weight
    objective = Objective(Encoder(args.device), PRECISIONS[args.precision], result_weight)
    start = load_start(args)
    with open_data(args, start.progress) as data:
        trainer = build_trainer(args, start, data, objective)
        run(args, trainer, data, objective)
        export(args, trainer, data, objective)
    if has_run_dry(data):
        raise InputError("`rookery sample` has stopped; the network so far is saved")
    return 0 if trainer.schedule.done(trainer.progress) >= 1 else EXIT_INTERRUPTED


if __name__ == "__main__":
    exit_with(main)

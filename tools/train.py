#!/usr/bin/env python3
"""Trains a network on self-play records. See docs/training.md."""

import argparse
import json
import math
import os
import sys
import time
from functools import partial
from pathlib import Path

import torch

from common.arguments import count, fraction, non_negative, positive
from common.ending import EXIT_INTERRUPTED, catch_interrupts, exit_with
from common.files import InputError
from network_file import read_network, write_network
from training.checkpoint import Progress, load_checkpoint, save_checkpoint
from training.dataset import Dataset, load_dataset, shuffled_batches
from training.device import add_device_flag, choose_device
from training.features import Encoder
from training.model import Model
from training.objective import CapturedBackward, Objective
from training.trainer import Schedule, Trainer, make_optimizer

DEFAULT_EPOCHS = 10
PRECISIONS = {"bf16": torch.bfloat16, "fp32": torch.float32}
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", nargs="+", type=Path, help="files from `rookery selfplay`")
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
    add_device_flag(parser)
    add("--precision", choices=list(PRECISIONS), help="default: bf16 on a GPU, fp32 on the CPU")
    add("--no-graph", action="store_true", help="do not capture the step in a CUDA graph")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = build_parser()
    args = parser.parse_args()
    if args.resume and not args.checkpoint:
        parser.error("--resume needs --checkpoint")
    if args.holdout < 2:
        parser.error("--holdout must be 2 or more")
    if args.plot and args.plot.suffix not in PLOT_SUFFIXES:
        parser.error(f"--plot must end in one of {', '.join(PLOT_SUFFIXES)}")
    args.device = choose_device(parser, args.device)
    args.precision = args.precision or ("bf16" if args.device.type == "cuda" else "fp32")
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


def plan_schedule(args: argparse.Namespace, data: Dataset) -> Schedule:
    epochs = args.epochs or (math.inf if args.seconds else DEFAULT_EPOCHS)
    positions = args.positions or epochs * len(data.training)
    return Schedule(positions, args.seconds or math.inf, args.learning_rate)


def build_trainer(args: argparse.Namespace, data: Dataset, objective: Objective) -> Trainer:
    model = Model.from_network(read_network(args.init)) if args.init else Model(args.seed)
    model.to(args.device)
    optimizer = make_optimizer(model, args.weight_decay)
    progress = load_checkpoint(args.checkpoint, model, optimizer) if args.resume else Progress()
    size = min(args.batch_size, len(data.training))
    batches = shuffled_batches(data.training, size, args.seed, progress.positions // size)
    backward = (
        CapturedBackward(objective, model, data.training[:size])
        if args.device.type == "cuda" and not args.no_graph
        else partial(objective.backward, model)
    )
    return Trainer(model, optimizer, backward, batches, plan_schedule(args, data), progress)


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


def export(args: argparse.Namespace, trainer: Trainer, data: Dataset, objective: Objective) -> None:
    network = trainer.model.quantise()
    write_network(network, args.output)
    progress = trainer.progress
    exported = Model.from_network(network).to(args.device)
    summary = progress.history[-1] | {
        "quantised_validation_loss": objective.validation_loss(exported, data.validation),
        "epochs": progress.positions / len(data.training),
        "seconds": progress.seconds,
        "positions_per_second": round(progress.positions / progress.seconds),
    }
    print(json.dumps(summary), flush=True)
    if args.plot:
        from training.plot import plot_losses  # matplotlib takes seconds to import

        plot_losses(progress.history, args.plot)


def main() -> int:
    args = parse_arguments()
    check_outputs(args)
    data = load_data(args)
    encoder = Encoder(args.device, PRECISIONS[args.precision])
    objective = Objective(encoder, args.result_weight)
    trainer = build_trainer(args, data, objective)
    interrupted = catch_interrupts()
    for number in range(1, args.reports + 1):
        if trainer.schedule.done(trainer.progress) >= number / args.reports:
            continue
        loss = trainer.train_until(number / args.reports, interrupted)
        report(trainer, loss, objective.validation_loss(trainer.model, data.validation))
        if args.checkpoint:
            keep_progress(args.checkpoint, trainer)
        if interrupted():
            break
    export(args, trainer, data, objective)
    return 0 if trainer.schedule.done(trainer.progress) >= 1 else EXIT_INTERRUPTED


if __name__ == "__main__":
    exit_with(main)

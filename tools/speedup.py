#!/usr/bin/env python3
"""Compares runs of time_to_depth.py with the first, in a table and a plot.

See docs/contributing/testing.md."""

import argparse
import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from operator import eq
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from common.ending import exit_with
from common.own_output import check_replaceable, refuse_redirection_into
from rookery.files import InputError, replacing
from time_to_depth import FORMAT_VERSION

FIRST_DEPTH = 6  # before it, the pipes take as long as the search
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
PLOT_TITLE = "Rookery speed-up"  # in the metadata, by which a later run knows its own plot


@dataclass(frozen=True)
class Run:
    name: str
    digest: str  # of its positions
    milliseconds: dict[int, float]  # by depth
    moves: dict[int, list[str]]  # by depth, the best in each position; may be empty


@dataclass(frozen=True)
class Column:
    title: str
    values: dict[int, float]  # by depth
    style: str

    def cell(self, depth: int) -> str:
        return format(self.values[depth], self.style) if depth in self.values else ""


def read_run(path: Path) -> Run:
    try:
        fields = json.loads(path.read_bytes())
        if fields["version"] != FORMAT_VERSION:
            raise InputError(f"{path}: version {fields['version']}, expected {FORMAT_VERSION}")
        times = {depth: float(ms) for depth, ms in enumerate(fields["milliseconds"], 1)}
        moves = {depth: list(each) for depth, each in enumerate(fields.get("moves", []), 1)}
        run = Run(str(fields["name"]), str(fields["digest"]), times, moves)
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(f"{path}: not the output of time_to_depth.py") from error
    if len(times) < FIRST_DEPTH or not all(0 < ms < math.inf for ms in times.values()):
        raise InputError(f"{path}: it needs a time for each depth up to {FIRST_DEPTH} at least")
    return run


def check_same_positions(base: Run, run: Run) -> None:
    if run.digest != base.digest:
        raise InputError(f"'{run.name}' and '{base.name}' searched different positions")


def speedups(base: Run, run: Run) -> dict[int, float]:
    check_same_positions(base, run)
    return {
        depth: base.milliseconds[depth] / ms
        for depth, ms in run.milliseconds.items()
        if depth >= FIRST_DEPTH and depth in base.milliseconds
    }


def agreements(reference: Run, run: Run) -> dict[int, float]:
    """By depth, the share of positions in which the run has the reference's last move."""
    check_same_positions(reference, run)
    for each in (reference, run):
        if not each.moves or not all(each.moves.values()):
            raise InputError(f"'{each.name}' has no moves; run time_to_depth.py again")
    best = reference.moves[max(reference.moves)]
    return {depth: sum(map(eq, moves, best)) / len(best) for depth, moves in run.moves.items()}


def table(depths: Iterable[int], columns: list[Column]) -> str:
    rows = [["Depth", *(column.title for column in columns)]]
    rows += ([str(depth), *(column.cell(depth) for column in columns)] for depth in depths)
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    lines.insert(1, "|--:" * len(rows[0]) + "|")
    return "\n".join(lines)


def tables(base: Run, runs: list[Run], reference: Run | None) -> str:
    depths = speedups(base, base)
    times = [Column(f"{base.name}, ms", base.milliseconds, ".1f")]
    times += (Column(run.name, speedups(base, run), ".2f") for run in runs)
    if not reference:
        return table(depths, times)
    shares = [Column(run.name, agreements(reference, run), ".0%") for run in (base, *runs)]
    title = f"Agreement with {reference.name} at depth {max(reference.moves)}:"
    return "\n\n".join((table(depths, times), title, table(depths, shares)))


def plot(base: Run, runs: list[Run], path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    by_time, by_run = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    depth = min(max(speedups(base, run)) for run in runs)
    for index, run in enumerate(runs):
        gains = speedups(base, run)
        times = [run.milliseconds[each] for each in gains]
        by_time.plot(times, list(gains.values()), ".-", label=run.name)
        by_run.bar_label(by_run.bar(index, gains[depth]), fmt="%.1f")
    by_time.set(xscale="log", xlabel="time a move (ms)", ylabel=f"times as fast as {base.name}")
    by_time.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    by_time.xaxis.set_major_formatter("{x:g}")
    by_time.xaxis.set_minor_formatter(NullFormatter())
    for axes in (by_time, by_run):
        axes.margins(y=0.1)  # room for the labels of the bars
    by_time.grid(alpha=0.3)
    by_time.legend()
    by_run.set_xticks(range(len(runs)), [run.name.replace(" ", "\n") for run in runs])
    by_run.set(xlabel=f"to depth {depth}")
    with replacing(path.resolve()) as file:
        figure.savefig(
            file, format=path.suffix.removeprefix("."), dpi=100, metadata={"Title": PLOT_TITLE}
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument(
        "--reference", type=Path, metavar="FILE", help="a far deeper run, to compare moves with"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help=", ".join(PLOT_SUFFIXES))
    arguments = parser.parse_args()
    if arguments.plot and arguments.plot.suffix not in PLOT_SUFFIXES:
        parser.error(f"--plot needs a name that ends in one of {', '.join(PLOT_SUFFIXES)}")
    refuse_redirection_into(arguments.base, *arguments.runs, arguments.reference, arguments.plot)
    if arguments.plot:
        check_replaceable(arguments.plot, PLOT_TITLE, "plot")
    base, runs = read_run(arguments.base), [read_run(path) for path in arguments.runs]
    print(tables(base, runs, arguments.reference and read_run(arguments.reference)))
    if arguments.plot:
        plot(base, runs, arguments.plot)
    return 0


if __name__ == "__main__":
    exit_with(main)

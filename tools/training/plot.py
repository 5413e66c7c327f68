"""The loss plot."""

from pathlib import Path

from matplotlib.figure import Figure

from rookery.files import replacing


def plot_losses(history: list[dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    millions = [report["positions"] / 1e6 for report in history]
    for name in ("training", "validation"):
        axes.plot(millions, [report[f"{name}_loss"] for report in history], ".-", label=name)
    axes.set(xlabel="positions seen (millions)", ylabel="mean squared error", yscale="log")
    axes.grid(which="both", alpha=0.3)
    axes.legend()
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix.removeprefix("."), dpi=120)

"""Everything that a run needs to go on where it stopped."""

import io
import pickle
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from network_file import KING_BUCKETS, PART
from rookery.files import InputError, replacing
from training.model import Model

FORMAT = "rookery checkpoint"
VERSION = 3
# It holds a network of format 2. These are its parameters today, in its optimiser's order.
NARROW_VERSION = 2
NARROW_PARAMETERS = ("shared_rows", "output", "biases", "output_biases")


@dataclass
class Progress:
    steps: int = 0
    positions: int = 0
    seconds: float = 0
    history: list[dict[str, float]] = field(default_factory=list)  # one entry a report


def save_checkpoint(path: Path, model: Model, optimizer: Optimizer, progress: Progress) -> None:
    contents = {
        "format": FORMAT,
        "version": VERSION,
        "model": model.state_dict(),
        "moments": optimizer.state_dict()["state"],
        "progress": asdict(progress),
    }
    packed = io.BytesIO()  # writing to the file itself, PyTorch would hide the cause of a failure
    torch.save(contents, packed)
    with replacing(path) as file:
        file.write(packed.getbuffer())


def read_checkpoint(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        try:
            contents = torch.load(file, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError, OSError):
            contents = None
    if not isinstance(contents, dict) or contents.get("format") != FORMAT:
        raise InputError(f"{path}: not a Rookery checkpoint, or a damaged one")
    if (version := contents["version"]) not in (NARROW_VERSION, VERSION):
        raise InputError(
            f"{path}: checkpoint version {version}, expected {NARROW_VERSION} or {VERSION}"
        )
    return contents


def widen_moments(name: str, moments: dict[str, Tensor], like: Tensor) -> dict[str, Tensor]:
    """Each of a neuron's two copies gets half of the gradient that it had."""
    mean, square = moments["exp_avg"], moments["exp_avg_sq"]
    if name in ("shared_rows", "biases"):
        mean, square = mean.tile(2) / 2, square.tile(2) / 4
    return moments | {"exp_avg": mean.view_as(like), "exp_avg_sq": square.view_as(like)}


def load_narrow(contents: dict[str, Any], model: Model) -> dict[str, dict[str, Tensor]]:
    """Widens the weights as `network_file.widen` does. Returns the moments, by parameter."""
    weights = contents["model"]
    model.load(
        weights
        | {
            "rows": weights["rows"].tile(KING_BUCKETS, 2),
            "biases": weights["biases"].tile(2),
            "dense_output": torch.zeros(PART["dense_output"].shape),
        }
    )
    model.part_copies()
    named = {NARROW_PARAMETERS[index]: moments for index, moments in contents["moments"].items()}
    return {name: widen_moments(name, named[name], model.get_parameter(name)) for name in named}


def load_checkpoint(path: Path, model: Model, optimizer: Optimizer) -> Progress:
    """Restores the weights and the optimiser's moments; its settings stay as they are."""
    contents = read_checkpoint(path)
    state = contents["moments"]
    if contents["version"] == NARROW_VERSION:
        moments = load_narrow(contents, model)
        names = [name for group in optimizer.param_groups for name in group["param_names"]]
        state = {names.index(name): values for name, values in moments.items()}
    else:
        model.load_state_dict(contents["model"])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return Progress(**contents["progress"])

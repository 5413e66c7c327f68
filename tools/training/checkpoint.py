"""Everything that a run needs to go on where it stopped."""

import io
import pickle
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from torch.optim import Optimizer

from common.files import InputError, replacing
from training.model import Model

FORMAT = "rookery checkpoint"
VERSION = 2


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


def load_checkpoint(path: Path, model: Model, optimizer: Optimizer) -> Progress:
    """Restores the weights and the optimiser's moments; its settings stay as they are."""
    with path.open("rb") as file:
        try:
            contents = torch.load(file, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError, OSError):
            contents = None
    if not isinstance(contents, dict) or contents.get("format") != FORMAT:
        raise InputError(f"{path}: not a Rookery checkpoint, or a damaged one")
    if contents["version"] != VERSION:
        raise InputError(f"{path}: checkpoint version {contents['version']}, expected {VERSION}")
    model.load_state_dict(contents["model"])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": contents["moments"]})
    return Progress(**contents["progress"])

"""The positions to learn from, kept packed on the device, and the order in which they are seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from rookery.files import InputError
from training.records import RECORD_SIZE, count_records, is_quiet, plies, read_chunks

MAX_VALIDATION_POSITIONS = 1 << 20
NO_EARLIER_PLY = 1 << 16


@dataclass(frozen=True)
class Dataset:
    training: Tensor
    validation: Tensor
    records_read: int

    @property
    def positions(self) -> int:
        return len(self.training)


def take_rows(records: Tensor, indices: Tensor) -> Tensor:
    """Moves records as 64-bit words, which takes an eighth of the work of bytes."""
    return records.view(torch.int64).index_select(0, indices).view(torch.uint8)


def rows_where(records: Tensor, mask: Tensor) -> Tensor:
    return take_rows(records, mask.nonzero().flatten())


def with_game_numbers(chunks: Iterable[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
    """Numbers a file's games from 0. A game starts wherever the ply does not rise."""
    last_game, last_ply = -1, NO_EARLIER_PLY
    for chunk in chunks:
        ply = plies(chunk)
        before = torch.cat([ply.new_full((1,), last_ply), ply[:-1]])
        games = last_game + (ply <= before).cumsum(dim=0)
        last_game, last_ply = int(games[-1]), int(ply[-1])
        yield chunk, games


def load_dataset(paths: list[Path], holdout: int, device: torch.device) -> Dataset:
    """Holds out one game in `holdout` of each file, the same ones whatever the other files are."""
    counts = [count_records(path) for path in paths]
    training = torch.empty(sum(counts), RECORD_SIZE, dtype=torch.uint8, device=device)
    filled = 0
    held_out = []
    for path, count in zip(paths, counts, strict=True):
        for chunk, games in with_game_numbers(read_chunks(path, count, device)):
            quiet, held = is_quiet(chunk), games % holdout == 0
            held_out.append(rows_where(chunk, quiet & held))
            kept = rows_where(chunk, quiet & ~held)
            training[filled : filled + len(kept)] = kept
            filled += len(kept)
    if filled == 0 or not any(map(len, held_out)):
        raise InputError("too few games with quiet positions for both training and validation")
    validation = torch.cat(held_out)
    stride = (len(validation) - 1) // MAX_VALIDATION_POSITIONS + 1
    return Dataset(training[:filled], validation[::stride].contiguous(), sum(counts))


def shuffled_batches(records: Tensor, size: int, seed: int, first_batch: int) -> Iterator[Tensor]:
    """Endless batches. Each epoch has its own seeded order, so a run can resume anywhere."""
    per_epoch = len(records) // size
    epoch, batch = divmod(first_batch, per_epoch)
    generator = torch.Generator(records.device)
    while True:
        generator.manual_seed(hash((seed, epoch)))
        order = torch.randperm(len(records), generator=generator, device=records.device)
        for start in range(batch * size, per_epoch * size, size):
            yield take_rows(records, order[start : start + size])
        epoch, batch = epoch + 1, 0

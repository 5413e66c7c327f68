"""Positions that `rookery sample` makes and labels while the network trains on them."""

import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from typing import cast

import torch
from torch import Tensor

from rookery.files import InputError
from training.dataset import take_rows
from training.records import HEADER, RECORD_SIZE

BATCHES_PER_CHUNK = 16
CHUNKS_AHEAD = 3
CPU_CAPACITY = 32_000_000
GPU_MEMORY_SHARE = 0.25  # of what is free
VALIDATION_POSITIONS = 1 << 18


def default_capacity(device: torch.device) -> int:
    if device.type != "cuda":
        return CPU_CAPACITY
    return int(torch.cuda.mem_get_info(device)[0] * GPU_MEMORY_SHARE) // RECORD_SIZE


@dataclass(frozen=True)
class Replay:
    """A search's samples are much alike, so batches are drawn from the latest `capacity`."""

    capacity: int
    reuse: float  # how often a position is trained on, on average
    batch_size: int


class Stream:
    """Reads ahead on a thread, so that the program and the trainer share the GPU."""

    def __init__(
        self, pipe: BufferedReader, reader: ThreadPoolExecutor, replay: Replay, device: torch.device
    ) -> None:
        self._pipe, self._reader, self._replay = pipe, reader, replay
        self._chunk_size = BATCHES_PER_CHUNK * replay.batch_size
        chunks = max(1, replay.capacity // self._chunk_size)
        self._buffer = torch.empty(
            chunks * self._chunk_size, RECORD_SIZE, dtype=torch.uint8, device=device
        )
        pipe.read(HEADER.size)
        self._coming = [reader.submit(self._read_chunk) for _ in range(CHUNKS_AHEAD)]
        self.positions = 0  # that have entered the buffer
        self.has_ended = False
        first = self._next_chunk()
        if first is None:
            raise InputError("`rookery sample` gave no positions")
        self._unseen = first

    @property
    def validation(self) -> Tensor:
        """Positions that have not been trained on yet."""
        return self._unseen[:VALIDATION_POSITIONS]

    def _read_chunk(self) -> Tensor | None:
        chunk = torch.empty(
            self._chunk_size, RECORD_SIZE, dtype=torch.uint8, pin_memory=self._buffer.is_cuda
        )
        return chunk if self._pipe.readinto(chunk.numpy().data) == chunk.numel() else None

    def _next_chunk(self) -> Tensor | None:
        chunk = self._coming.pop(0).result()
        self._coming.append(self._reader.submit(self._read_chunk))
        return None if chunk is None else chunk.to(self._buffer.device, non_blocking=True)

    def batches(self, seed: int) -> Iterator[Tensor]:
        generator = torch.Generator(self._buffer.device).manual_seed(seed)
        size, trained = self._replay.batch_size, 0
        while True:
            while self.positions * self._replay.reuse < trained + size:
                start = self.positions % len(self._buffer)
                self._buffer[start : start + self._chunk_size] = self._unseen
                self.positions += self._chunk_size
                if (chunk := self._next_chunk()) is None:
                    self.has_ended = True  # the trainer stops after this batch, and saves
                else:
                    self._unseen = chunk
            filled = min(self.positions, len(self._buffer))
            drawn = torch.randint(filled, (size,), generator=generator, device=generator.device)
            yield take_rows(self._buffer, drawn)
            trained += size


@contextmanager
def open_stream(command: list[str], replay: Replay, device: torch.device) -> Iterator[Stream]:
    """The program has a session of its own, so that Ctrl-C reaches only the trainer. If that is
    killed, the program's next write ends it."""
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, start_new_session=True, pipesize=1 << 20
        ) as process,
        ThreadPoolExecutor(1) as reader,
    ):
        try:
            yield Stream(cast(BufferedReader, process.stdout), reader, replay, device)
        finally:
            process.kill()

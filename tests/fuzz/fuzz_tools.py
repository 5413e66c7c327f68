"""The Python tools' readers: opening books, PGN, self-play data and networks.

Each may only accept its file or raise InputError. The arguments are libFuzzer's.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

import atheris
import chess
import torch

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))
with atheris.instrument_imports(include=["matches", "network_file", "rookery", "training"]):
    import network_file
    from matches.book import read_openings
    from rookery.annotation.pipeline import prepare
    from rookery.annotation.records import read_records
    from rookery.annotation.sources import is_compressed
    from rookery.files import InputError
    from training import records
    from training.dataset import load_dataset
    from training.features import Encoder

CPU = torch.device("cpu")
ENCODER = Encoder(CPU)
PATH = Path(f"/proc/self/fd/{os.memfd_create('input')}")
SMALL_VERSION = 2  # the same code reads today's, which is 16 times as large
NETWORK_HEADER = network_file.HEADER.pack(
    network_file.MAGIC, SMALL_VERSION, network_file.BUCKET_INPUTS, network_file.PAIRS
)
DATA_HEADER = records.HEADER.pack(records.MAGIC, records.VERSION, records.RECORD_SIZE)
BARE_KINGS = bytes([1, 0, 0, 0, 0, 0, 0, 128, 0xE6]).ljust(records.RECORD_SIZE, b"\0")


def changed(sound, data):
    """XORs the data into a sound file, which a fuzzer would hardly find by itself."""
    return bytes(a ^ b for a, b in zip(sound, data, strict=False)) + (
        sound[len(data) :] or data[len(sound) :]
    )


def read_book(data):
    PATH.write_bytes(data)
    for fen in read_openings(PATH, len(data) % 2 == 1, wanted=3, seed=1):
        assert chess.Board(fen, chess960=True).is_valid()


def read_pgn(data):
    PATH.write_bytes(data)
    texts = [prepare(record).record.text() for record in read_records(str(PATH))]
    assert is_compressed(PATH) or "".join(texts).encode(errors="surrogateescape") == data


def read_data(data):
    PATH.write_bytes(changed(DATA_HEADER + 3 * BARE_KINGS, data))
    dataset = load_dataset([PATH], 2, CPU)
    ENCODER.encode(dataset.training)


def read_network(data):
    size = network_file.file_size(SMALL_VERSION) - (data[-1] if data else 0)
    PATH.write_bytes(changed(NETWORK_HEADER, data).ljust(size, b"\0"))
    network_file.read_network(PATH)


def read_all(data):
    for read in (read_book, read_pgn, read_data, read_network):
        with suppress(InputError):
            read(data)


if __name__ == "__main__":
    torch.set_num_threads(1)
    atheris.Setup(sys.argv, read_all)
    atheris.Fuzz()

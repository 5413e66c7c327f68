"""The network's file format and its integer arithmetic. See docs/network.md."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.files import InputError, replacing

MAGIC = b"ROOKNNUE"
VERSION = 2
HEADER = struct.Struct("<8sIII")

SQUARES = 64
PIECE_TYPES = 6
INPUTS_PER_SIDE = PIECE_TYPES * SQUARES
INPUTS = 2 * INPUTS_PER_SIDE
FLIP_RANKS = 56
FLIP_FILES = 7
KING_INPUTS = (PIECE_TYPES - 1) * SQUARES
FILE_E = 4

# These mirror engine/core/network_shape.h and score.h.
WIDTH = 512
BUCKETS = 8
MEN_PER_BUCKET = 4
ACTIVATION_ONE = 255
OUTPUT_ONE = 64
CENTIPAWNS_PER_UNIT = 400
MAX_ROW_WEIGHT = 496
MAX_OUTPUT_WEIGHT = 127
MAX_OUTPUT_BIAS = 1 << 20
MAX_EVAL = 20000

OUTPUT_BIAS_ONE = ACTIVATION_ONE * OUTPUT_ONE
BUCKETS_IN_VERSION = {1: 1, VERSION: BUCKETS}

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Network:
    rows: Integers  # [INPUTS, WIDTH]
    biases: Integers  # [WIDTH]
    output: Integers  # [BUCKETS, 2, WIDTH]: the side to move, then the other
    output_biases: Integers  # [BUCKETS]


def opposite_view(inputs: Integers) -> Integers:
    """The same men, as the other side sees them."""
    return ((inputs + INPUTS_PER_SIDE) % INPUTS) ^ FLIP_RANKS


def king_on_left(inputs: Integers) -> Integers:
    """One side's view, mirrored if its king is on files e to h."""
    king = inputs[(inputs >= KING_INPUTS) & (inputs < INPUTS_PER_SIDE)][0]
    return inputs ^ FLIP_FILES if king & FILE_E else inputs


def file_size(buckets: int) -> int:
    return HEADER.size + 4 * buckets + 2 * (INPUTS + 1 + 2 * buckets) * WIDTH


def check_limits(network: Network, path: Path) -> None:
    for name, values, limit in (
        ("first-layer weight", network.rows, MAX_ROW_WEIGHT),
        ("first-layer bias", network.biases, MAX_ROW_WEIGHT),
        ("output weight", network.output, MAX_OUTPUT_WEIGHT),
        ("output bias", network.output_biases, MAX_OUTPUT_BIAS),
    ):
        if values.min() < -limit or values.max() > limit:
            raise InputError(f"{path}: some {name} is beyond the limit of {limit}")


def read_network(path: Path) -> Network:
    """Version 1 comes with its output in every bucket, as a start for training."""
    with path.open("rb") as file:
        data = file.read(file_size(BUCKETS) + 1)
    if len(data) < HEADER.size or not data.startswith(MAGIC):
        raise InputError(f"{path}: not a Rookery network")
    _, version, inputs, width = HEADER.unpack_from(data)
    if version not in BUCKETS_IN_VERSION:
        raise InputError(f"{path}: network version {version}, expected 1 to {VERSION}")
    if (inputs, width) != (INPUTS, WIDTH):
        raise InputError(f"{path}: network shape {inputs}x{width}, expected {INPUTS}x{WIDTH}")
    buckets = BUCKETS_IN_VERSION[version]
    if len(data) != file_size(buckets):
        raise InputError(f"{path}: wrong size for a network, expected {file_size(buckets)} bytes")
    biases = np.frombuffer(data, "<i4", buckets, HEADER.size)
    weights = np.frombuffer(data, "<i2", offset=HEADER.size + biases.nbytes)
    table = weights.astype(np.int64).reshape(-1, WIDTH)
    output = np.resize(table[INPUTS + 1 :], (BUCKETS, 2, WIDTH))
    network = Network(
        table[:INPUTS], table[INPUTS], output, np.resize(biases.astype(np.int64), BUCKETS)
    )
    check_limits(network, path)
    return network


def write_network(network: Network, path: Path) -> None:
    check_limits(network, path)
    table = np.vstack([network.rows, network.biases, network.output.reshape(-1, WIDTH)])
    with replacing(path) as file:
        file.write(HEADER.pack(MAGIC, VERSION, INPUTS, WIDTH))
        file.write(network.output_biases.astype("<i4").tobytes())
        file.write(table.astype("<i2").tobytes())


def divide_as_c(numerator: int, denominator: int) -> int:
    return numerator // denominator if numerator >= 0 else -(-numerator // denominator)


def evaluate(network: Network, inputs: Integers) -> int:
    """The engine's score, to the last bit, for the men as the side to move sees them."""
    views = np.stack([king_on_left(inputs), king_on_left(opposite_view(inputs))])
    bucket = (len(inputs) - 1) // MEN_PER_BUCKET
    activations = np.clip(network.biases + network.rows[views].sum(axis=1), 0, ACTIVATION_ONE)
    wrapped = int((activations**2 * network.output[bucket]).sum().astype(np.int32))
    units = divide_as_c(wrapped, ACTIVATION_ONE) + int(network.output_biases[bucket])
    score = divide_as_c(units * CENTIPAWNS_PER_UNIT, OUTPUT_BIAS_ONE)
    return max(-MAX_EVAL, min(MAX_EVAL, score))

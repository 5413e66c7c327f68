"""The network's file format and its integer arithmetic. See docs/network.md."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from files import InputError, replacing

MAGIC = b"ROOKNNUE"
VERSION = 1
HEADER = struct.Struct("<8sIIIi")

SQUARES = 64
PIECE_TYPES = 6
INPUTS_PER_SIDE = PIECE_TYPES * SQUARES
INPUTS = 2 * INPUTS_PER_SIDE
FLIP_RANKS = 56
FLIP_FILES = 7

# These mirror engine/core/network_shape.h and score.h.
WIDTH = 512
ACTIVATION_ONE = 255
OUTPUT_ONE = 64
CENTIPAWNS_PER_UNIT = 400
MAX_ROW_WEIGHT = 496
MAX_OUTPUT_WEIGHT = 127
MAX_OUTPUT_BIAS = 1 << 20
MAX_EVAL = 20000

OUTPUT_BIAS_ONE = ACTIVATION_ONE * OUTPUT_ONE
FILE_SIZE = HEADER.size + 2 * (INPUTS + 1 + 2) * WIDTH

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Network:
    rows: Integers  # [INPUTS, WIDTH]
    biases: Integers  # [WIDTH]
    output: Integers  # [2, WIDTH]: the side to move, then the other
    output_bias: int


def opposite_view(inputs: Integers) -> Integers:
    """The same men, as the other side sees them."""
    return ((inputs + INPUTS_PER_SIDE) % INPUTS) ^ FLIP_RANKS


def check_limits(network: Network, path: Path) -> None:
    for name, values, limit in (
        ("first-layer weight", network.rows, MAX_ROW_WEIGHT),
        ("first-layer bias", network.biases, MAX_ROW_WEIGHT),
        ("output weight", network.output, MAX_OUTPUT_WEIGHT),
        ("output bias", np.array(network.output_bias), MAX_OUTPUT_BIAS),
    ):
        if values.min() < -limit or values.max() > limit:
            raise InputError(f"{path}: some {name} is beyond the limit of {limit}")


def read_network(path: Path) -> Network:
    with path.open("rb") as file:
        data = file.read(FILE_SIZE + 1)
    if len(data) < HEADER.size or not data.startswith(MAGIC):
        raise InputError(f"{path}: not a Rookery network")
    _, version, inputs, width, output_bias = HEADER.unpack_from(data)
    if version != VERSION:
        raise InputError(f"{path}: network version {version}, expected {VERSION}")
    if (inputs, width) != (INPUTS, WIDTH):
        raise InputError(f"{path}: network shape {inputs}x{width}, expected {INPUTS}x{WIDTH}")
    if len(data) != FILE_SIZE:
        raise InputError(f"{path}: wrong size for a network, expected {FILE_SIZE} bytes")
    table = np.frombuffer(data, "<i2", offset=HEADER.size).astype(np.int64).reshape(-1, WIDTH)
    network = Network(table[:INPUTS], table[INPUTS], table[INPUTS + 1 :], output_bias)
    check_limits(network, path)
    return network


def write_network(network: Network, path: Path) -> None:
    check_limits(network, path)
    table = np.vstack([network.rows, network.biases, network.output]).astype("<i2")
    with replacing(path) as file:
        file.write(HEADER.pack(MAGIC, VERSION, INPUTS, WIDTH, network.output_bias))
        file.write(table.tobytes())


def divide_as_c(numerator: int, denominator: int) -> int:
    return numerator // denominator if numerator >= 0 else -(-numerator // denominator)


def evaluate(network: Network, inputs: Integers) -> int:
    """The engine's score, to the last bit, for the men as the side to move sees them."""
    views = np.stack([inputs, opposite_view(inputs)])
    activations = np.clip(network.biases + network.rows[views].sum(axis=1), 0, ACTIVATION_ONE)
    wrapped = int((activations**2 * network.output).sum().astype(np.int32))
    units = divide_as_c(wrapped, ACTIVATION_ONE) + network.output_bias
    score = divide_as_c(units * CENTIPAWNS_PER_UNIT, OUTPUT_BIAS_ONE)
    return max(-MAX_EVAL, min(MAX_EVAL, score))

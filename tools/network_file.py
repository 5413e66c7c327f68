"""The network's file format and its integer arithmetic. See docs/contributing/network.md."""

import math
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rookery.files import InputError, replacing

MAGIC = b"ROOKNNUE"
VERSION = 3
HEADER = struct.Struct("<8sIII")

SQUARES = 64
PIECE_TYPES = 6
PLANES = 2 * PIECE_TYPES
INPUTS_PER_SIDE = PIECE_TYPES * SQUARES
BUCKET_INPUTS = 2 * INPUTS_PER_SIDE
FLIP_RANKS = 56
FLIP_FILES = 7
KING_INPUTS = (PIECE_TYPES - 1) * SQUARES
FILE_E = 4

# These mirror engine/eval/network.h and score.h.
KING_BUCKETS = 8
KING_BUCKET_OF = np.array([[0, 0, 1, 2], [3, 3, 4, 4]] + [[5, 5, 6, 6]] * 2 + [[7] * 4] * 4)
INPUTS = KING_BUCKETS * BUCKET_INPUTS
WIDTH = 1024
PAIRS = WIDTH // 2
DENSE1 = 16
DENSE2 = 32
BUCKETS = 8
PIECES_PER_BUCKET = 4
ACTIVATION_ONE = 255
PRODUCT_STEP = 512  # a product, divided by this, is an input of the dense layers
DENSE_ONE = 128
WEIGHT_ONE = 64
DENSE_OUTPUT_FACTOR = PRODUCT_STEP // WEIGHT_ONE
CENTIPAWNS_PER_UNIT = 400
MAX_EVAL = 20000

Integers = NDArray[np.int64]


class Part(NamedTuple):
    name: str
    dtype: str
    shape: tuple[int, ...]
    one: int  # stands for 1.0
    limit: int


# In the order of the file.
PARTS = (
    Part("output_biases", "<i4", (BUCKETS,), ACTIVATION_ONE * WEIGHT_ONE, 1 << 20),
    Part("rows", "<i2", (INPUTS, WIDTH), ACTIVATION_ONE, 496),
    Part("biases", "<i2", (WIDTH,), ACTIVATION_ONE, 496),
    Part("output", "<i2", (BUCKETS, WIDTH), WEIGHT_ONE, 127),
    Part("dense1", "i1", (BUCKETS, DENSE1, WIDTH), WEIGHT_ONE, 127),
    Part("dense1_biases", "<i4", (BUCKETS, DENSE1), DENSE_ONE * WEIGHT_ONE, 1 << 20),
    Part("dense2", "i1", (BUCKETS, DENSE2, 2 * DENSE1), WEIGHT_ONE, 127),
    Part("dense2_biases", "<i4", (BUCKETS, DENSE2), DENSE_ONE * WEIGHT_ONE, 1 << 20),
    Part("dense_output", "i1", (BUCKETS, DENSE2), WEIGHT_ONE, 127),
)
PART = {part.name: part for part in PARTS}


def narrow_parts(buckets: int) -> tuple[Part, ...]:
    """Versions 1 and 2 have one king bucket, half the width, and no dense layers."""
    shapes = ((buckets,), (BUCKET_INPUTS, PAIRS), (PAIRS,), (buckets, WIDTH))
    return tuple(part._replace(shape=shape) for part, shape in zip(PARTS, shapes, strict=False))


LAYOUTS = {1: narrow_parts(1), 2: narrow_parts(BUCKETS), VERSION: PARTS}

Network = dict[str, Integers]  # by the names in PARTS


def widen(narrow: Network) -> Network:
    """The same evaluation in today's shape: each neuron, times its own copy, is its square."""
    doubled = {name: np.tile(narrow[name], 2) for name in ("rows", "biases")}
    given = narrow | doubled
    return {
        part.name: np.resize(given.get(part.name, np.zeros(1, np.int64)), part.shape)
        for part in PARTS
    }


def file_size(version: int = VERSION) -> int:
    sizes = (np.dtype(part.dtype).itemsize * math.prod(part.shape) for part in LAYOUTS[version])
    return HEADER.size + sum(sizes)


def check_limits(network: Network, path: Path) -> None:
    for name, values in network.items():
        if np.abs(values).max() > PART[name].limit:
            raise InputError(
                f"{path}: a value in its {name} is beyond the limit of {PART[name].limit}"
            )


def read_version(data: bytes, path: Path) -> int:
    if len(data) < HEADER.size or not data.startswith(MAGIC):
        raise InputError(f"{path}: not a Rookery network")
    _, version, inputs, width = HEADER.unpack_from(data)
    if version not in LAYOUTS:
        raise InputError(f"{path}: network version {version}, expected 1 to {VERSION}")
    expected = next(part.shape for part in LAYOUTS[version] if part.name == "rows")
    if (inputs, width) != expected:
        raise InputError(
            f"{path}: network shape {inputs}x{width}, expected {expected[0]}x{expected[1]}"
        )
    if len(data) != file_size(version):
        raise InputError(f"{path}: wrong size for a network, expected {file_size(version)} bytes")
    return int(version)


def read_network(path: Path) -> Network:
    """In today's shape. Version 1 was not mirrored, so it is good only as a start for training."""
    with path.open("rb") as file:
        data = file.read(file_size() + 1)
    version = read_version(data, path)
    network, offset = {}, HEADER.size
    for part in LAYOUTS[version]:
        values = np.frombuffer(data, part.dtype, math.prod(part.shape), offset)
        network[part.name] = values.astype(np.int64).reshape(part.shape)
        offset += values.nbytes
    check_limits(network, path)
    return network if version == VERSION else widen(network)


def check_replaceable(path: Path) -> None:
    """A network replaces only another network."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(MAGIC)) not in (b"", MAGIC):
                raise InputError(f"{path}: would overwrite a file that is not a Rookery network")


def write_network(network: Network, path: Path) -> None:
    check_limits(network, path)
    check_replaceable(path)
    with replacing(path) as file:
        file.write(HEADER.pack(MAGIC, VERSION, INPUTS, WIDTH))
        for part in PARTS:
            file.write(network[part.name].reshape(part.shape).astype(part.dtype).tobytes())


def reorder_pairs(network: Network, order: Integers) -> Network:
    """The same evaluation, with the first layer's pairs of neurons in another order."""
    both = np.concatenate([order, order + PAIRS])
    return network | {
        name: network[name][..., both] for name in ("rows", "biases", "output", "dense1")
    }


def opposite_view(inputs: Integers) -> Integers:
    """The same pieces, as the other side sees them."""
    return ((inputs + INPUTS_PER_SIDE) % BUCKET_INPUTS) ^ FLIP_RANKS


def in_king_bucket(inputs: Integers) -> Integers:
    """One side's view, mirrored if its king is on files e to h, and moved to that king's rows."""
    king = int(inputs[(inputs >= KING_INPUTS) & (inputs < INPUTS_PER_SIDE)][0]) - KING_INPUTS
    flip = FLIP_FILES if king & FILE_E else 0
    return (inputs ^ flip) + BUCKET_INPUTS * int(KING_BUCKET_OF[divmod(king ^ flip, 8)])


def divide_as_c(numerator: int, denominator: int) -> int:
    return numerator // denominator if numerator >= 0 else -(-numerator // denominator)


def dense_sum(layers: Network, products: Integers) -> int:
    most = DENSE_ONE - 1
    inputs = (products + PRODUCT_STEP // 2) // PRODUCT_STEP
    first = np.clip(
        (layers["dense1"] @ inputs + layers["dense1_biases"]) // WEIGHT_ONE, -most, most
    )
    hidden = np.concatenate([np.maximum(first, 0), first**2 // DENSE_ONE])
    second = np.clip(layers["dense2"] @ hidden + layers["dense2_biases"], 0, most * WEIGHT_ONE)
    return DENSE_OUTPUT_FACTOR * int(layers["dense_output"] @ second)


def evaluate(network: Network, inputs: Integers) -> int:
    """The engine's score, to the last bit, for the pieces as the side to move sees them."""
    views = np.stack([in_king_bucket(inputs), in_king_bucket(opposite_view(inputs))])
    active = np.clip(network["biases"] + network["rows"][views].sum(axis=1), 0, ACTIVATION_ONE)
    products = (active[:, :PAIRS] * active[:, PAIRS:]).flatten()
    bucket = (len(inputs) - 1) // PIECES_PER_BUCKET
    layers = {name: values[bucket] for name, values in network.items()}
    wrapped = int((layers["output"] @ products + dense_sum(layers, products)).astype(np.int32))
    units = divide_as_c(wrapped, ACTIVATION_ONE) + int(layers["output_biases"])
    score = divide_as_c(units * CENTIPAWNS_PER_UNIT, PART["output_biases"].one)
    return max(-MAX_EVAL, min(MAX_EVAL, score))

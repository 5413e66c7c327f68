#!/usr/bin/env python3
"""Finds the multipliers that index perft's attack tables, and prints them as perft/magics.h."""

import argparse
import random

import numpy as np
from numpy.typing import NDArray

from common.ending import exit_with

# The index widths are those of perft/rules/attacks.h.
SLIDERS = {
    "BISHOP": (9, [(1, 1), (1, -1), (-1, 1), (-1, -1)]),
    "ROOK": (12, [(1, 0), (-1, 0), (0, 1), (0, -1)]),
}
SAMPLE = 256  # occupancies tried first: nearly every bad factor fails on these

PREAMBLE = """\
/* By square, the factor that turns a slider's blockers into an index. Finding them takes longer
 * than most counts do, so tools/find_magics.py writes them here. */
#pragma once

#include <stdint.h>"""


def ray(square: int, files: int, ranks: int) -> list[int]:
    """The bits of the squares in one direction, nearest first."""
    places = [(square % 8 + n * files, square // 8 + n * ranks) for n in range(1, 8)]
    return [1 << (8 * rank + file) for file, rank in places if 0 <= file < 8 and 0 <= rank < 8]


def reach(bits: list[int], occupied: int) -> int:
    reached = 0
    for bit in bits:
        reached |= bit
        if bit & occupied:
            break
    return reached


def separates(factor: int, bits: int, cases: NDArray[np.uint64]) -> bool:
    """Do occupancies with different attacks get different indices?"""
    occupied, attacked = cases.T
    index = (occupied * np.uint64(factor)) >> np.uint64(64 - bits)
    table = np.empty(1 << bits, np.uint64)
    table[index] = attacked
    return bool((table[index] == attacked).all())


def find_factor(rays: list[list[int]], bits: int, source: random.Random) -> int:
    occupancies = [0]
    for blocker in (bit for squares in rays for bit in squares[:-1]):
        occupancies += [occupied | blocker for occupied in occupancies]
    source.shuffle(occupancies)
    cases = np.array([(o, sum(reach(r, o) for r in rays)) for o in occupancies], np.uint64)
    while True:
        # Few set bits make few carries, and so few collisions.
        factor = source.getrandbits(64) & source.getrandbits(64) & source.getrandbits(64)
        if separates(factor, bits, cases[:SAMPLE]) and separates(factor, bits, cases):
            return factor


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    source = random.Random(parser.parse_args().seed)
    print(PREAMBLE)
    for name, (bits, steps) in SLIDERS.items():
        print(f"\nstatic const uint64_t {name}_FACTORS[64] = {{")
        factors = [
            find_factor([ray(square, *step) for step in steps], bits, source)
            for square in range(64)
        ]
        for row in range(0, 64, 4):
            print("   " + "".join(f" 0x{factor:016x}," for factor in factors[row : row + 4]))
        print("};")
    return 0


if __name__ == "__main__":
    exit_with(main)

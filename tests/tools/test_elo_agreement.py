"""A match's Elo and sequential test, in Python, against a duel's, in C."""

import ctypes
import shutil
import subprocess
from pathlib import Path

import pytest

from matches.elo import Sprt, estimate_elo

ROOT = Path(__file__).resolve().parents[2]
PENTANOMIALS = [(5, 20, 40, 25, 10), (30, 25, 9, 2, 0), (1, 3, 90, 7, 1), (0, 0, 1, 0, 3)]
IMAGINED_PAIRS = 0.2  # of each score


class Tally(ctypes.Structure):
    _fields_ = (("games", ctypes.c_uint64 * 3), ("pairs", ctypes.c_uint64 * 5))


class Elo(ctypes.Structure):
    _fields_ = (("difference", ctypes.c_double), ("margin", ctypes.c_double))


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    """The program's own source, since a duel cannot be told what results to have."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    path = tmp_path_factory.mktemp("elo") / "elo.so"
    command = ["cc", "-shared", "-fPIC", "-I.", "engine/games/elo.c", "-lm", "-o", path]
    subprocess.run(command, cwd=ROOT, check=True)
    library = ctypes.CDLL(str(path))
    library.tally_elo.argtypes = [ctypes.POINTER(Tally)]
    library.tally_elo.restype = Elo
    library.tally_llr.argtypes = [ctypes.POINTER(Tally), ctypes.c_double, ctypes.c_double]
    library.tally_llr.restype = ctypes.c_double
    return library


@pytest.mark.parametrize("pairs", PENTANOMIALS)
def test_the_elo_differs_only_by_the_imagined_pair(duel, pairs):
    match = estimate_elo([count + IMAGINED_PAIRS for count in pairs])
    assert duel.tally_elo(Tally(pairs=pairs)).difference == pytest.approx(match.value, rel=1e-9)


@pytest.mark.parametrize("shape", PENTANOMIALS)
def test_all_figures_agree_once_one_pair_makes_no_difference(duel, shape):
    pairs = tuple(count * 10**6 for count in shape)
    match, elo = estimate_elo(pairs), duel.tally_elo(Tally(pairs=pairs))
    assert elo.difference == pytest.approx(match.value, rel=1e-5)
    assert elo.margin == pytest.approx((match.high - match.low) / 2, rel=1e-4)
    llr = duel.tally_llr(Tally(pairs=pairs), -1, 4)
    assert llr == pytest.approx(Sprt(-1, 4).llr(pairs), rel=1e-5)

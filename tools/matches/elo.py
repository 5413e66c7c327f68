"""Elo and the sequential test, from pairs of games.

The two games of an opening are not independent, so the sample is the pair. A pentanomial
counts the pairs in which the first engine made 0, 1/2, 1, 3/2 and 2 points.

`rookery duel` has its own calculation in engine/games/elo.c, because it must run without Python,
and a match without Rookery. Both imagine one more pair, but only the duel counts it in the mean.
A test holds the two equal apart from that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
Z_95 = 1.959964
MAX_ELO = 1200
SPRT_ERROR_RATE = 0.05
SPRT_BOUND = math.log((1 - SPRT_ERROR_RATE) / SPRT_ERROR_RATE)


@dataclass(frozen=True)
class Elo:
    value: float
    low: float  # the 95% interval
    high: float


def expected_score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    score = min(max(score, expected_score(-MAX_ELO)), expected_score(MAX_ELO))
    return 400 * math.log10(score / (1 - score))


def mean_and_variance(pentanomial: Sequence[int]) -> tuple[float, float]:
    """The mean score, and the variance of that mean."""
    pairs = sum(pentanomial)
    outcomes = list(zip(pentanomial, PAIR_SCORES, strict=True))
    mean = sum(count * score for count, score in outcomes) / pairs
    # One imagined pair, spread over the outcomes, keeps a few equal pairs from looking certain.
    prior = 1 / len(PAIR_SCORES)
    squares = sum((count + prior) * (score - mean) ** 2 for count, score in outcomes)
    return mean, squares / (pairs + 1) / pairs


def estimate_elo(pentanomial: Sequence[int]) -> Elo:
    mean, variance = mean_and_variance(pentanomial)
    margin = Z_95 * math.sqrt(variance)
    return Elo(elo_of(mean), elo_of(mean - margin), elo_of(mean + margin))


@dataclass(frozen=True)
class Sprt:
    elo0: float
    elo1: float

    def llr(self, pentanomial: Sequence[int]) -> float:
        """The log-likelihood ratio of elo1 to elo0, with the mean score taken as normal."""
        if not any(pentanomial):
            return 0
        mean, variance = mean_and_variance(pentanomial)
        score0, score1 = expected_score(self.elo0), expected_score(self.elo1)
        return ((mean - score0) ** 2 - (mean - score1) ** 2) / (2 * variance)

    def verdict(self, pentanomial: Sequence[int]) -> str | None:
        llr = self.llr(pentanomial)
        if abs(llr) < SPRT_BOUND:
            return None
        return "H1" if llr > 0 else "H0"

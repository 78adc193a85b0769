"""What the counts can bear: an interval for a rating effect, and a test between two shares."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ENOUGH = 10
"""No claim rests on fewer reviews than this."""
FALSE_ALARMS = 0.05
"""The chance, at most, that a set of comparisons with no real difference reports any."""
_Z = NormalDist().inv_cdf(0.975)


class Effect(NamedTuple):
    effect: float
    low: float | None
    high: float | None


def rating_effect(ratings: NDArray[np.float64], others: NDArray[np.float64]) -> Effect:
    """The mean of all ratings minus the mean of `others`, with its 95% interval.

    That is p * gap, where p is the share of `ratings` among all, and gap is their mean minus the
    others'. Both are estimates, so the variance has a term for each (the delta method).
    """
    n, total = len(ratings), len(ratings) + len(others)
    p, gap = n / total, float(ratings.mean() - others.mean())
    fewest = min(n, len(others))
    if fewest < ENOUGH:
        return Effect(p * gap, None, None)
    gap_variance = ratings.var(ddof=1) / n + others.var(ddof=1) / len(others)
    margin = _student(fewest - 1) * math.sqrt(p**2 * gap_variance + gap**2 * p * (1 - p) / total)
    return Effect(p * gap, p * gap - margin, p * gap + margin)


def stands_out(low: float, high: float, among: int) -> bool:
    """Whether a 95% interval still leaves out zero, once widened as the best of `among`."""
    widening = NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / among) / _Z
    return abs(low + high) > widening * (high - low)


def _student(df: int) -> float:
    """Student's t at 0.975 (Abramowitz and Stegun 26.7.5): within 0.004 from 9 degrees up."""
    return _Z + (_Z**3 + _Z) / (4 * df) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * df**2)


def fisher(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Fisher's exact p-value that two shares are the same: twice the smaller tail."""
    if hits * other_size < other_hits * size:
        hits, size, other_hits, other_size = other_hits, other_size, hits, size
    term = math.exp(
        _log_choose(size, hits)
        + _log_choose(other_size, other_hits)
        - _log_choose(size + other_size, hits + other_hits)
    )
    tail = 0.0
    while term > tail * 1e-12:
        tail += term
        term *= (size - hits) * other_hits / ((hits + 1) * (other_size - other_hits + 1))
        hits, other_hits = hits + 1, other_hits - 1
    return min(1.0, 2 * tail)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

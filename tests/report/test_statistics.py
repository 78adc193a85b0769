from math import comb

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from aspectra.report.statistics import fisher, rating_effect

counts = st.integers(0, 60)


@given(counts, counts, counts, counts)
def test_fisher_agrees_with_enumeration(a, b, c, d):
    size, other = a + b + 1, c + d + 1
    ways = [comb(size, k) * comb(other, a + c - k) for k in range(a + c + 1)]
    tail = min(sum(ways[: a + 1]), sum(ways[a:])) / sum(ways)
    assert fisher(a, size, c, other) == approx(min(1, 2 * tail))


def test_fisher_copes_with_large_counts():
    assert fisher(10_000, 100_000, 10_000, 100_000) == 1
    assert fisher(50_000, 100_000, 1_000, 100_000) == 0


def test_the_interval_holds_the_true_effect_95_times_in_100():
    random, stars = np.random.default_rng(0), np.arange(1.0, 6)
    low, high = np.array([0.5, 0.25, 0.1, 0.1, 0.05]), np.array([0.05, 0.05, 0.1, 0.3, 0.5])
    truth = 0.15 * (low - high) @ stars
    held = 0
    for n in random.binomial(300, 0.15, 1000):
        found = rating_effect(random.choice(stars, n, p=low), random.choice(stars, 300 - n, p=high))
        held += found.low <= truth <= found.high
    assert 930 <= held <= 975

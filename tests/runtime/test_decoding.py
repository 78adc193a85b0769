from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra.runtime.decoding import IMPLICIT, Scores, decode


def findings(*pairs):
    """Decode one sentence's (aspect, expression, probability) pairs, all of them positive."""
    scores = Scores(
        np.array([(0, *a, *e) for a, e, _ in pairs]).reshape(-1, 5),
        np.array([p for *_, p in pairs]),
        np.eye(3)[[0] * len(pairs)],
        np.zeros(len(pairs), int),
        np.zeros((0, 3)),
    )
    return decode(scores, 1)[0]


def test_wordings_of_one_opinion_pool_their_probability():
    (found,) = findings(((1, 1), (2, 3), 0.3), ((1, 1), (2, 5), 0.4), (IMPLICIT, (2, 5), 0.1))
    assert (found.aspect, found.expression) == ((1, 1), (2, 5))
    assert found.confidence == pytest.approx(0.8)


def test_aspects_may_share_an_expression_and_expressions_an_aspect():
    assert len(findings(((1, 1), (5, 5), 0.9), ((3, 3), (5, 5), 0.8), ((3, 3), (7, 7), 0.7))) == 3


spans = st.just(IMPLICIT) | st.tuples(st.integers(1, 6), st.integers(0, 2)).map(
    lambda span: (span[0], sum(span))
)


@given(st.lists(st.tuples(spans, spans, st.floats(0.02, 1)), max_size=12))
def test_no_probability_is_lost_and_no_opinion_is_repeated(pairs):
    found = findings(*pairs)
    assert sum(sum(f.mass) for f in found) == pytest.approx(sum(p for *_, p in pairs))
    assert all(0 < f.confidence <= 1 for f in found)
    assert not any(a.rewords(b.aspect, b.expression) for a, b in combinations(found, 2))

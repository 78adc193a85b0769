"""From the span model's pair scores to opinions."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectra.text.pieces import Indices

Probabilities = NDArray[np.float32]
Bounds = tuple[int, int]
"""The first and last word of a span, from 1."""

IMPLICIT: Bounds = (0, 0)
_FLOOR = 0.01


class Scores(NamedTuple):
    """What the span model says of one batch."""

    pairs: Indices  # [pairs, 5]: sentence, then the bounds of the aspect and of the expression
    link: Probabilities  # [pairs]
    polarity: Probabilities  # [pairs, polarities]
    category: Indices  # [pairs]
    given: Probabilities  # [given spans, polarities]


@dataclass(slots=True)
class Finding:
    """The best wording of one opinion, with the probability of every wording of it."""

    aspect: Bounds
    expression: Bounds
    category: int
    mass: list[float]  # by polarity

    @property
    def polarity(self) -> int:
        return self.mass.index(max(self.mass))

    @property
    def confidence(self) -> float:
        return max(self.mass) / max(sum(self.mass), 1.0)

    def rewords(self, aspect: Bounds, expression: Bounds) -> bool:
        """Whether a pair is this opinion again: an implicit span yields to a named one."""
        same_aspect = _overlap(self.aspect, aspect)
        if _overlap(self.expression, expression):
            return same_aspect or (expression != IMPLICIT and IMPLICIT in (self.aspect, aspect))
        return same_aspect and aspect != IMPLICIT and IMPLICIT in (self.expression, expression)


def _overlap(one: Bounds, other: Bounds) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def calibrate(confidence: float, slope: float, intercept: float) -> float:
    return 1 / (1 + math.exp(-slope * log_odds(confidence) - intercept))


def log_odds(confidence: float) -> float:
    confidence = min(confidence, 0.999)  # pooled probability can reach 1
    return math.log(confidence / (1 - confidence))


def decode(scores: Scores, n_sentences: int) -> list[list[Finding]]:
    """The findings of each sentence, weak ones included.

    "jams twice a day" and "jams twice" share out the probability of one opinion, so neither need
    pass a threshold alone. Each pair, best first, starts a finding or adds to the one it rewords.
    """
    order = np.argsort(-scores.link, kind="stable")[: np.count_nonzero(scores.link > _FLOOR)]
    masses = scores.link[order, None] * scores.polarity[order]
    findings: list[list[Finding]] = [[] for _ in range(n_sentences)]
    for (sentence, a0, a1, e0, e1), mass, category in zip(
        scores.pairs[order].tolist(), masses.tolist(), scores.category[order].tolist(), strict=True
    ):
        aspect, expression = (a0, a1), (e0, e1)
        for finding in findings[sentence]:
            if finding.rewords(aspect, expression):
                finding.mass = [x + y for x, y in zip(finding.mass, mass, strict=True)]
                break
        else:
            findings[sentence].append(Finding(aspect, expression, category, mass))
    return findings

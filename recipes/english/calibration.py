"""Make confidence mean the chance of a labelled opinion with that expression and polarity."""

from collections.abc import Sequence

import numpy as np

from aspectra.metrics import Predictions, same_opinion
from aspectra.records import Result
from aspectra.runtime.decoding import log_odds


def _outcomes(gold: Sequence[Result], predicted: Predictions) -> np.ndarray:
    """The confidence of each predicted opinion, and whether it is right: [2, opinions]."""
    return np.array(
        [
            (found.confidence, any(same_opinion(found, wanted) for wanted in record.opinions))
            for record, opinions in zip(gold, predicted, strict=True)
            for found in opinions
        ]
    ).T


def fit_platt(gold: Sequence[Result], predicted: Predictions) -> tuple[float, float]:
    """The slope and intercept of a logistic regression on the log-odds, by Newton's method."""
    confidences, right = _outcomes(gold, predicted)
    x = np.array([(log_odds(confidence), 1) for confidence in confidences])
    weights = np.zeros(2)
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * p * (1 - p)) @ x, x.T @ (right - p))
    return round(float(weights[0]), 3), round(float(weights[1]), 3)


def calibration_error(gold: Sequence[Result], predicted: Predictions) -> float:
    """The expected calibration error, over ten bins of equal width."""
    confidences, right = _outcomes(gold, predicted)
    bins = np.minimum(confidences * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))

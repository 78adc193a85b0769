"""Score a model on every task that it and the labelled data share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from aspectra import metrics
from aspectra.metrics import Predictions, Scores
from aspectra.mistakes import Mistake, misjudged, mistakes
from aspectra.records import Result
from aspectra.runtime.tasks import Classifier, Extractor, Predictor

_NAMES = {"f1": "F1", "macro_f1": "macro-F1"}


class Assessment(NamedTuple):
    scores: dict[str, Scores]
    mistakes: list[Mistake]


def evaluate(predictor: Predictor, records: Sequence[Result]) -> dict[str, Scores]:
    """Scores by task, as fractions from 0 to 1."""
    return assess(predictor, records).scores


def assess(predictor: Predictor, records: Sequence[Result]) -> Assessment:
    """The scores, and the mistakes behind them."""
    scores: dict[str, Scores] = {}
    found: list[Mistake] = []
    if isinstance(predictor, Extractor):
        predicted = predictor.extract(records)
        scores = extraction_scores(records, predicted)
        found = mistakes(records, predicted)
    if not isinstance(predictor, Classifier):
        scores.pop(
            "triplet", None
        )  # a model that found nothing did not show that it has no polarity
    elif asked := covered(predictor, records):
        judged = predictor.classify(asked)
        scores["polarity"] = _polarity_scores(asked, judged)
        found = found if isinstance(predictor, Extractor) else misjudged(asked, judged)
    return Assessment(scores, found)


def score_table(scores: Mapping[str, Scores]) -> list[str]:
    """The scores in percent, as lines of text."""
    return [
        f"{task:12}" + "  ".join(f"{_NAMES.get(k, k)} {100 * v:5.1f}" for k, v in figures.items())
        for task, figures in scores.items()
    ]


def extraction_scores(records: Sequence[Result], predicted: Predictions) -> dict[str, Scores]:
    found = [opinion for opinions in predicted for opinion in opinions]
    gold = [opinion for record in records for opinion in record.opinions]
    skipped = set()
    if any(opinion.polarity is None for opinion in found):
        skipped |= {"triplet", "quadruple"}
    if not all(any(opinion.category for opinion in opinions) for opinions in (found, gold)):
        skipped.add("quadruple")
    return {
        task: metrics.exact_match(records, predicted, task)
        for task, (parts, _) in metrics.TASKS.items()
        if task not in skipped and any(metrics.labelled_for(record, parts) for record in records)
    }


def classification_scores(classifier: Classifier, records: Sequence[Result]) -> dict[str, Scores]:
    """The polarity of given aspects, over those that the classifier takes."""
    asked = covered(classifier, records)
    return {"polarity": _polarity_scores(asked, classifier.classify(asked))} if asked else {}


def covered(classifier: Classifier, records: Sequence[Result]) -> list[Result]:
    """The records with only those opinions that the classifier can be asked about."""
    cut = (replace(r, opinions=list(filter(classifier.covers, r.opinions))) for r in records)
    return [record for record in cut if record.opinions]


def _polarity_scores(asked: Sequence[Result], predicted: Predictions) -> Scores:
    scores = metrics.polarity_scores(asked, predicted)
    if all("variant_of" in record.meta for record in asked):
        scores["robustness"] = _robustness(asked, predicted)
    return scores


def _robustness(records: Sequence[Result], predicted: Predictions) -> float:
    """The ARTS score: the share of sentences that are right in every variant."""
    right: defaultdict[str, bool] = defaultdict(lambda: True)
    for record, opinions in zip(records, predicted, strict=True):
        wanted, found = ([o.polarity for o in each] for each in (record.opinions, opinions))
        right[record.meta["variant_of"]] &= wanted == found
    return sum(right.values()) / len(right)


def selection_score(predictor: Predictor, records: Sequence[Result], task: str) -> float:
    """The one figure that ranks epochs: on `task`, or on the fullest task that the labels allow."""
    if task != "polarity" and isinstance(predictor, Extractor):
        scores = extraction_scores(records, predictor.extract(records))
        # By triplets alone, an epoch could win before the new category head has learned anything.
        for name in ("quadruple", task, "pair"):
            if name in scores:
                return scores[name]["f1"]
    else:
        scores = {}
    if isinstance(predictor, Classifier):
        scores |= classification_scores(predictor, records)
    figures = [score.get("f1", score.get("accuracy", 0.0)) for score in scores.values()]
    return sum(figures) / max(len(figures), 1)

"""Score a model on every task that it and the labelled data share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from aspectra import metrics
from aspectra.metrics import Predictions, Scores
from aspectra.records import Result
from aspectra.runtime.tasks import Classifier, Extractor, Predictor


def evaluate(predictor: Predictor, records: Sequence[Result]) -> dict[str, Scores]:
    """Scores by task, as fractions from 0 to 1."""
    scores = {}
    if isinstance(predictor, Extractor):
        scores |= extraction_scores(records, predictor.extract(records))
    if isinstance(predictor, Classifier):
        scores |= classification_scores(predictor, records)
    return scores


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
    cut = (replace(r, opinions=list(filter(classifier.covers, r.opinions))) for r in records)
    asked = [record for record in cut if record.opinions]
    if not asked:
        return {}
    predicted = classifier.classify(asked)
    scores = metrics.polarity_scores(asked, predicted)
    if all("variant_of" in record.meta for record in asked):
        scores["robustness"] = _robustness(asked, predicted)
    return {"polarity": scores}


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
        for name in (task, "pair"):
            if name in scores:
                return scores[name]["f1"]
    else:
        scores = {}
    if isinstance(predictor, Classifier):
        scores |= classification_scores(predictor, records)
    figures = [score.get("f1", score.get("accuracy", 0.0)) for score in scores.values()]
    return sum(figures) / max(len(figures), 1)

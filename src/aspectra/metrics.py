"""Scores of predicted opinions against labelled ones."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from aspectra.records import Opinion, Part, Result, Span

Scores = dict[str, float]
Predictions = Sequence[Sequence[Opinion]]

MIN_TUNING_OPINIONS = 100
"""With fewer dev opinions than this, a tuned threshold is mostly noise."""


def _at(span: Span | None) -> tuple[int, int] | None:
    return (span.start, span.end) if span else None


TASKS: dict[str, tuple[set[Part], Callable[[Opinion], Hashable]]] = {
    "aspect": ({"aspect"}, lambda o: _at(o.aspect)),
    "expression": ({"expression"}, lambda o: _at(o.expression)),
    "pair": ({"aspect", "expression"}, lambda o: (_at(o.aspect), _at(o.expression))),
    "triplet": (
        {"aspect", "expression", "polarity"},
        lambda o: (_at(o.aspect), _at(o.expression), o.polarity),
    ),
    "quadruple": (
        {"aspect", "expression", "polarity"},
        lambda o: (_at(o.aspect), _at(o.expression), o.polarity, o.category),
    ),
}
"""The parts that each exact-match task needs, and what must be equal. A key of None is skipped."""


def precision_recall(correct: float, predicted: int, gold: int) -> Scores:
    return {
        "precision": correct / predicted if predicted else 0.0,
        "recall": correct / gold if gold else 0.0,
        "f1": 2 * correct / (predicted + gold) if correct else 0.0,
    }


def labelled_for(record: Result, parts: set[Part]) -> bool:
    """Whether a record's labels cover the parts throughout."""
    return parts.isdisjoint(record.unlabelled.union(*(o.unlabelled for o in record.opinions)))


def exact_match(gold: Sequence[Result], predicted: Predictions, task: str) -> Scores:
    """Micro precision, recall and F1 over distinct items, on the records labelled for the task."""
    parts, key = TASKS[task]
    correct = n_predicted = n_gold = 0
    for record, opinions in zip(gold, predicted, strict=True):
        if labelled_for(record, parts):
            # In SDRN's sets, a missing span means that the term has no partner: it is no pair.
            whole = record.convention == "sdrn" and len(parts) > 1
            wanted, found = (
                {key(o) for o in each if not whole or (o.aspect and o.expression)} - {None}
                for each in (record.opinions, opinions)
            )
            correct += len(wanted & found)
            n_predicted += len(found)
            n_gold += len(wanted)
    return precision_recall(correct, n_predicted, n_gold)


def same_opinion(one: Opinion, other: Opinion) -> bool:
    """Whether two opinions have overlapping expressions and the same polarity."""
    a, b = one.expression, other.expression
    return bool(a and b and a.overlaps(b)) and one.polarity == other.polarity


def overlap_match(gold: Sequence[Result], predicted: Predictions) -> Scores:
    """Precision, recall and F1 by `same_opinion`, which forgives other boundaries."""
    found = right = n_gold = n_predicted = 0
    for record, opinions in zip(gold, predicted, strict=True):
        found += sum(any(same_opinion(g, p) for p in opinions) for g in record.opinions)
        right += sum(any(same_opinion(g, p) for g in record.opinions) for p in opinions)
        n_gold += len(record.opinions)
        n_predicted += len(opinions)
    precision, recall = right / max(n_predicted, 1), found / max(n_gold, 1)
    f1 = 2 * precision * recall / (precision + recall) if found else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


def polarity_scores(gold: Sequence[Result], predicted: Predictions) -> Scores:
    """Accuracy and macro-F1 of polarities that were predicted one for one."""
    counts = Counter(
        (wanted.polarity, found.polarity)
        for record, opinions in zip(gold, predicted, strict=True)
        for wanted, found in zip(record.opinions, opinions, strict=True)
    )
    f1s = [
        precision_recall(
            counts[label, label],
            sum(n for (_, found), n in counts.items() if found == label),
            sum(n for (wanted, _), n in counts.items() if wanted == label),
        )["f1"]
        for label in dict.fromkeys(wanted for wanted, _ in counts)
    ]
    correct = sum(n for (wanted, found), n in counts.items() if wanted == found)
    return {"accuracy": correct / max(counts.total(), 1), "macro_f1": sum(f1s) / max(len(f1s), 1)}


def best_threshold(
    gold: Sequence[Result],
    predicted: Predictions,
    default: float,
    score: Callable[[Sequence[Result], Predictions], Scores] | None = None,
) -> float:
    """The confidence threshold with the best F1: of exact triplets, unless `score` is given."""
    if sum(len(record.opinions) for record in gold) < MIN_TUNING_OPINIONS:
        return default

    def f1(threshold: float) -> float:
        kept = [[o for o in opinions if (o.confidence or 0) >= threshold] for opinions in predicted]
        return (score(gold, kept) if score else exact_match(gold, kept, "triplet"))["f1"]

    return max([default, *(step / 20 for step in range(4, 19))], key=f1)

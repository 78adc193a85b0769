"""What a model got wrong, opinion by opinion."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import eq
from typing import Any, Literal, NamedTuple

from aspectra.metrics import Predictions
from aspectra.records import Opinion, Part, Result, Span

Kind = Literal["missed", "spurious", "wrong boundary", "wrong polarity", "wrong category"]


class Mistake(NamedTuple):
    kind: Kind
    record: Result
    wanted: Opinion | None
    found: Opinion | None


def mistakes(gold: Sequence[Result], predicted: Predictions) -> list[Mistake]:
    """Each label and each prediction is in one mistake at most. Unlabelled parts are ignored."""
    found = [opinion for opinions in predicted for opinion in opinions]
    hidden: set[Part] = set() if all(o.polarity for o in found) else {"polarity"}
    categories = any(opinion.category for opinion in found)
    return [
        mistake
        for record, opinions in zip(gold, predicted, strict=True)
        for mistake in _in_record(record, opinions, hidden, categories)
    ]


def misjudged(gold: Sequence[Result], predicted: Predictions) -> list[Mistake]:
    """The mistakes among polarities that were predicted one for one."""
    return [
        Mistake("wrong polarity", record, wanted, found)
        for record, opinions in zip(gold, predicted, strict=True)
        for wanted, found in zip(record.opinions, opinions, strict=True)
        if wanted.polarity != found.polarity
    ]


def _in_record(
    record: Result, predicted: Sequence[Opinion], hidden: set[Part], categories: bool
) -> Iterator[Mistake]:
    unlabelled = record.unlabelled.union(hidden, *(o.unlabelled for o in record.opinions))
    categories = categories and all(opinion.category for opinion in record.opinions)

    def compared(opinions: Sequence[Opinion]) -> list[Opinion]:
        blanks: dict[str, Any] = dict.fromkeys(unlabelled)
        cut = (
            Opinion(o.aspect, o.expression, o.polarity, category=o.category if categories else None)
            for o in opinions
        )
        distinct = dict.fromkeys(replace(o, **blanks, unlabelled=unlabelled) for o in cut)
        return [o for o in distinct if o.anchor or unlabelled <= {"polarity"}]

    wanted, found = compared(record.opinions), compared(predicted)
    for alike in _LIKENESS:
        for label in list(wanted):
            if match := next((guess for guess in found if alike(label, guess)), None):
                wanted.remove(label)
                found.remove(match)
                if label != match:
                    yield Mistake(_difference(label, match), record, label, match)
    yield from (Mistake("missed", record, label, None) for label in wanted)
    yield from (Mistake("spurious", record, None, guess) for guess in found)


def _same_spans(one: Opinion, other: Opinion) -> bool:
    return (one.aspect, one.expression) == (other.aspect, other.expression)


def _overlapping(one: Opinion, other: Opinion) -> bool:
    """Some spans overlap, and none are apart. An implicit span agrees with any."""
    pairs: list[tuple[Span | None, Span | None]]
    pairs = [(one.aspect, other.aspect), (one.expression, other.expression)]
    overlaps = [a.overlaps(b) for a, b in pairs if a and b]
    return bool(overlaps) and all(overlaps)


_LIKENESS: tuple[Callable[[Opinion, Opinion], bool], ...] = (eq, _same_spans, _overlapping)
"""The closest kind first, so that a near miss takes no match from an exact one."""


def _difference(wanted: Opinion, found: Opinion) -> Kind:
    if wanted.polarity != found.polarity:
        return "wrong polarity"
    return "wrong category" if _same_spans(wanted, found) else "wrong boundary"

"""Labelled records as the span model's training targets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aspectra.records import POLARITIES, Result
from aspectra.runtime.decoding import Bounds
from aspectra.runtime.span import SpanConfig, bounds
from aspectra.text import Sentence, split_sentences
from aspectra.text.alignment import align
from aspectra.text.pieces import PieceEncoder, Pieces

UNKNOWN = -100
"""The class of a target that is not labelled, which cross-entropy ignores."""
_NEUTRAL = POLARITIES.index("neutral")


@dataclass(frozen=True, slots=True)
class SpanExample:
    """One sentence. A kind of target that its labels do not cover is None."""

    pieces: Pieces
    convention: int
    aspects: list[Bounds] | None
    expressions: list[Bounds] | None
    pairs: list[tuple[Bounds, Bounds, int, int]] | None
    """Aspect, expression, polarity and category."""
    given: list[tuple[Bounds, int]]
    """Aspects with their polarity."""


def make_examples(
    records: Sequence[Result], config: SpanConfig, pieces: PieceEncoder
) -> Iterator[SpanExample]:
    polarities: dict[str | None, int] = {name: i for i, name in enumerate(POLARITIES)}
    conventions: dict[str | None, int] = {name: i for i, name in enumerate(config.conventions)}
    categories: dict[str | None, int] = {name: i for i, name in enumerate(config.categories)}
    counts = Counter(o.aspect.text.lower() for r in records for o in r.opinions if o.aspect)
    common_aspects = {aspect for aspect, count in counts.items() if count >= 3}

    def clip(span: Bounds) -> Bounds:
        return span[0], min(span[1], span[0] + config.max_span_words - 1)

    for record in records:
        sentences = split_sentences(record.text)
        unlabelled = record.unlabelled.union(*(opinion.unlabelled for opinion in record.opinions))
        for sentence, aligned in zip(sentences, align(sentences, record.opinions), strict=True):
            pairs = [
                (
                    clip(bounds(sentence, opinion.aspect)),
                    clip(bounds(sentence, opinion.expression)),
                    polarities.get(opinion.polarity, UNKNOWN),
                    categories.get(opinion.category, UNKNOWN),
                )
                for _, opinion, _, _ in aligned
            ]
            given = list(dict.fromkeys((aspect, polarity) for aspect, _, polarity, _ in pairs))
            if not unlabelled:
                marked = [span for pair in pairs for span in pair[:2]]
                given += [(span, _NEUTRAL) for span in _mentions(sentence, common_aspects, marked)]
            yield SpanExample(
                pieces.encode(sentence.words),
                conventions.get(record.convention, 0),
                None if "aspect" in unlabelled else [pair[0] for pair in pairs],
                None if "expression" in unlabelled else [pair[1] for pair in pairs],
                None if unlabelled & {"aspect", "expression"} else pairs,
                given,
            )


def _mentions(sentence: Sentence, aspects: set[str], marked: list[Bounds]) -> list[Bounds]:
    """The first word that is judged elsewhere but only mentioned here, if there is one."""
    return [
        (at, at)
        for at, word in enumerate(sentence.words, 1)
        if word.lower() in aspects and not any(first <= at <= last for first, last in marked)
    ][:1]

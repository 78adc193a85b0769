"""Labelled opinions in terms of the sentences and words that a model reads."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from aspectra.records import Opinion, Span
from aspectra.text.sentences import Sentence


class Aligned(NamedTuple):
    """An opinion with the first and last word of each span; None if the sentence lacks the span."""

    position: int  # among the opinions of its record
    opinion: Opinion
    aspect: tuple[int, int] | None
    expression: tuple[int, int] | None


def home(sentences: Sequence[Sentence], span: Span | None) -> int:
    """The index of the sentence that answers for a span: the one in whose core it starts."""
    if span is None:
        return 0
    after = bisect_left(sentences, span.start + 1, key=lambda s: s.ends[s.core.stop - 1])
    return min(after, len(sentences) - 1)


def align(sentences: Sequence[Sentence], opinions: Sequence[Opinion]) -> list[list[Aligned]]:
    """The opinions of each sentence. A span that starts or ends inside a word takes it whole."""
    aligned: list[list[Aligned]] = [[] for _ in sentences]
    for index, opinion in enumerate(opinions if sentences else ()):
        at = home(sentences, opinion.anchor)
        aspect, expression = (
            sentences[at].locate(span) if span else None
            for span in (opinion.aspect, opinion.expression)
        )
        aligned[at].append(Aligned(index, opinion, aspect, expression))
    return aligned

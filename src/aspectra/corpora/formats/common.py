"""What the readers share."""

import re
from collections.abc import Iterable, Iterator, Sequence

from aspectra.records import Opinion, Part, Polarity, Result, Span

NO_EXPRESSION: frozenset[Part] = frozenset({"expression"})
NO_POLARITY: frozenset[Part] = frozenset({"polarity"})
NO_SPANS: frozenset[Part] = frozenset({"aspect", "expression"})

_SPELLINGS: dict[Polarity, tuple[str, ...]] = {
    "positive": ("positive", "pos", "1", "+1", "+"),
    "negative": ("negative", "neg", "-1", "-"),
    "neutral": ("neutral", "neu", "0"),
    "conflict": ("conflict",),
}
_POLARITIES = {word: polarity for polarity, words in _SPELLINGS.items() for word in words}
FROM_ZERO: tuple[Polarity, ...] = ("negative", "neutral", "positive")
"""The polarities of the formats that number them 0, 1 and 2."""


def polarity(label: object) -> Polarity:
    try:
        return _POLARITIES[str(label).strip().lower()]
    except KeyError:
        raise ValueError(
            f"{label!r} is not a polarity; use positive, negative or neutral"
        ) from None


class Tokens:
    """A tokenised text, for formats that count in tokens."""

    def __init__(self, text: str | Sequence[str]) -> None:
        self.text = text if isinstance(text, str) else " ".join(text)
        tokens = text.split() if isinstance(text, str) else text
        self.words: list[Span] = []
        end = 0
        for token in tokens:
            start = self.text.index(token, end)
            end = start + len(token)
            self.words.append(Span(token, start, end))

    def span(self, first: int, last: int) -> Span | None:
        """From token `first` to token `last`, both included. A negative index is implicit."""
        if first < 0:
            return None
        return Span.of(self.text, self.words[first].start, self.words[max(first, last)].end)

    def tagged(self, tags: Iterable[str]) -> list[Span]:
        """The spans that B, I and O tags mark, each tag perhaps written as `word\\B`."""
        letters = "".join(tag[-1] for tag in tags)
        spans = (self.span(run.start(), run.end() - 1) for run in re.finditer("[BI]I*", letters))
        return [span for span in spans if span]


def occurrences(text: str, phrase: str) -> list[Span]:
    """Where a phrase stands in a text, in any letter case: as whole words, if it ever does."""
    pattern = r"\s*".join(map(re.escape, phrase.split()))
    for wanted in (rf"(?<!\w){pattern}(?!\w)", pattern) if pattern else ():
        if found := list(re.finditer(wanted, text, re.IGNORECASE)):
            return [Span.of(text, *match.span()) for match in found]
    return []


def locate(
    text: str, aspect: str | None, expression: str | None
) -> tuple[Span | None, Span | None]:
    """Labels that have no offsets: the aspect and expression that stand closest together."""
    aspects, expressions = (occurrences(text, phrase or "") for phrase in (aspect, expression))
    if aspects and expressions:
        pairs = ((a, e) for a in aspects for e in expressions)
        return min(pairs, key=lambda p: max(p[0].start - p[1].end, p[1].start - p[0].end))
    return next(iter(aspects), None), next(iter(expressions), None)


def by_text(labels: Iterable[tuple[str, Opinion]], convention: str) -> Iterator[Result]:
    """One record a text, from a format that repeats the text for each opinion."""
    grouped: dict[str, list[Opinion]] = {}
    for text, opinion in labels:
        grouped.setdefault(text, []).append(opinion)
    return (Result(text, opinions, convention=convention) for text, opinions in grouped.items())

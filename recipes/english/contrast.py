"""Sentences in which an aspect disagrees with its neighbours, for the polarity of given spans.

In most training sentences all aspects share one polarity, so a classifier can ignore the aspect.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from aspectra.records import Opinion, Polarity, Result, Span
from recipes.english.augment import join, moved

_OPPOSITE: dict[Polarity | None, Polarity] = {"positive": "negative", "negative": "positive"}
_COPULAS = ("is", "was", "are", "were")
_CLAUSE_WORDS = 6


class Contraster:
    """Flips verdicts and adds others, with the words of sentences that have full triplets."""

    def __init__(self, triplets: Sequence[Result], random: Random) -> None:
        self._random = random
        self._clauses = [clause for record in triplets for clause in _clauses(record)]
        self._adjectives: defaultdict[Polarity | None, list[str]] = defaultdict(list)
        for record in triplets:
            for opinion in record.opinions:
                if opinion.expression and _predicative(record, opinion.expression):
                    self._adjectives[opinion.polarity].append(opinion.expression.text)

    def __call__(self, record: Result) -> Result:
        """A record that labels nothing but the polarity of its aspects."""
        random = self._random
        changed = self._flip(record)
        if changed is record or random.random() < 0.3:
            polarities = {opinion.polarity for opinion in changed.opinions}
            clauses = random.sample(self._clauses, min(len(self._clauses), 5))
            clauses = [c for c in clauses if {c.opinions[0].polarity} != polarities]
            changed = join([changed, *clauses[: random.randint(1, 3)]], random)
        opinions = [replace(opinion, expression=None) for opinion in changed.opinions]
        return replace(changed, opinions=opinions, unlabelled=frozenset({"aspect", "expression"}))

    def _flip(self, record: Result) -> Result:
        """Negate one expression, or put an opposite in its place."""
        lone = [opinion for opinion in record.opinions if _flippable(record, opinion)]
        if not lone:
            return record
        chosen = self._random.choice(lone)
        span, polarity = chosen.expression, _OPPOSITE[chosen.polarity]
        assert span
        if chosen.polarity == "negative" and not _predicative(record, span):
            return record  # most of these are not adjectives
        words = self._random.choice(self._adjectives[polarity])
        if self._random.random() < 0.4:
            words = f"not {span.text}"
        text, growth = record.text, len(words) - len(span.text)
        offsets = [at + growth * (at > span.start) for at in range(len(text) + 1)]
        opinions = [
            replace(o, polarity=polarity) if o.expression == span else o for o in record.opinions
        ]
        text = text[: span.start] + words + text[span.end :]
        return moved(replace(record, opinions=opinions), text, offsets)


def _flippable(record: Result, opinion: Opinion) -> bool:
    """Whether one word alone decides the polarity of its aspects."""
    span = opinion.expression
    if not (span and span.text.isalpha() and opinion.polarity in _OPPOSITE):
        return False
    judged = [o.aspect for o in record.opinions if o.expression == span]
    beside = opinion.aspect and opinion.aspect.start == span.end + 1
    return bool(beside or _predicative(record, span)) and all(
        o.expression == span for o in record.opinions if o.aspect in judged
    )


def _predicative(record: Result, span: Span) -> bool:
    before = record.text[: span.start].split()[-2:]
    plain = span.text.isalpha() and not {"not", "n't", "a", "an", "the"}.intersection(before)
    return plain and any(word in _COPULAS for word in before)


def _clauses(record: Result) -> Iterator[Result]:
    """Short stretches such as "service was slow", each with its one opinion."""
    for opinion in record.opinions:
        aspect, expression = opinion.aspect, opinion.expression
        polar = opinion.polarity in _OPPOSITE
        if aspect and expression and polar and _predicative(record, expression):
            text = record.text[aspect.start : expression.end]
            if aspect.end < expression.start and len(text.split()) <= _CLAUSE_WORDS:
                offsets = range(-aspect.start, len(record.text))
                yield moved(replace(record, opinions=[opinion]), text, offsets)

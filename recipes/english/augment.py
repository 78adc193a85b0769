"""Labelled sentences as careless writers would have typed them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from aspectra.records import Result, Span

_JOINERS = (", ", " and ", ", and ", " ", " - ", "; ")
_CONTRASTS = (" but ", ", but ", ", though ", " however ", ", ", " ", " yet ")


class Augmenter:
    """Varies a sentence, with the help of the others in its pool."""

    def __init__(self, pool: Sequence[Result], random: Random) -> None:
        self._pool, self._random = pool, random
        self._plain = [record for record in pool if not record.opinions]
        self._about: defaultdict[str, list[Result]] = defaultdict(list)
        self._aspects: defaultdict[str, list[str]] = defaultdict(list)
        for record in pool:
            for aspect in _aspects(record):
                self._aspects[record.meta["source_file"]].append(aspect.text)
                if len(record.text) < 60:
                    self._about[_head(aspect)].append(record)

    def __call__(self, record: Result) -> Result:
        random, aspects = self._random, _aspects(record)
        chance = random.random()
        if chance < 0.04:
            record = join([record, random.choice(self._pool)], random)
        elif chance < 0.09 and aspects and len(record.text) < 60:  # one noun, judged twice
            record = join([record, random.choice(self._about[_head(aspects[0])])], random)
        elif 0.09 < chance < 0.13 and aspects:
            other = random.choice(self._aspects[record.meta["source_file"]])
            record = _coordinate(record, random.choice(aspects), other)
        elif chance > 0.995:
            record = join([*random.choices(self._plain, k=random.randint(1, 6)), record], random)
        if random.random() < 0.2:
            record = _delete(record, [m.start() for m in re.finditer(r"[.!]+$", record.text)])
        if random.random() < 0.06:
            marks = re.finditer(r"['’]|[,;!](?= )", record.text)
            record = _delete(record, [mark.start() for mark in marks])
        if random.random() < 0.08:
            record = _typo(record, random)
        return record


def _aspects(record: Result) -> list[Span]:
    return [opinion.aspect for opinion in record.opinions if opinion.aspect]


def _head(aspect: Span) -> str:
    return aspect.text.lower().split()[-1]


def _coordinate(record: Result, aspect: Span, other: str) -> Result:
    """Turn "the seat was dirty" into "the seat and table was dirty", with an opinion on each."""
    if any(o.expression and o.expression.overlaps(aspect) for o in record.opinions):
        return record
    added = (
        f" and the {other}"
        if record.text[: aspect.start].lower().endswith("the ")
        else f" and {other}"
    )
    text = record.text[: aspect.end] + added + record.text[aspect.end :]
    offsets = [at + len(added) * (at > aspect.end) for at in range(len(record.text) + 1)]
    shifted = moved(record, text, offsets)
    second = Span.of(text, aspect.end + len(added) - len(other), aspect.end + len(added))
    shared = [replace(o, aspect=second) for o in shifted.opinions if o.aspect == aspect]
    return replace(shifted, opinions=shifted.opinions + shared)


def join(records: Sequence[Result], random: Random) -> Result:
    """One run-on sentence, so that each aspect has to find its own expression."""
    text, opinions = "", []
    for record in records:
        if text:
            contrast = len({opinion.polarity for opinion in [*opinions, *record.opinions]}) > 1
            text += random.choice(_CONTRASTS if contrast else _JOINERS)
        shifted = moved(record, text + record.text, range(len(text), len(text + record.text) + 1))
        opinions += shifted.opinions
        labelled_end = max(
            (s.end for o in opinions for s in (o.aspect, o.expression) if s), default=0
        )
        text = shifted.text[: max(len(shifted.text.rstrip(".!? ")), labelled_end)]
    return replace(records[0], text=text, opinions=opinions)


def _typo(record: Result, random: Random) -> Result:
    """Drop a letter inside a long word, or swap it with the next."""
    inner = [m.start() for m in re.finditer(r"(?<=[a-z]{2})[a-z](?=[a-z]{2})", record.text)]
    if not inner:
        return record
    at, text = random.choice(inner), record.text
    if random.random() < 0.5:
        return _delete(record, [at])
    return moved(record, text[:at] + text[at + 1] + text[at] + text[at + 2 :], range(len(text) + 1))


def _delete(record: Result, positions: Sequence[int]) -> Result:
    kept = [index not in positions for index in range(len(record.text))]
    text = "".join(char for char, keep in zip(record.text, kept, strict=True) if keep)
    return moved(record, text, list(accumulate(kept, initial=0)))


def moved(record: Result, text: str, offsets: Sequence[int]) -> Result:
    """The record with a new text, in which each old offset `at` is now `offsets[at]`."""

    def move(span: Span | None) -> Span | None:
        return span and Span.of(text, offsets[span.start], offsets[span.end])

    opinions = [
        replace(opinion, aspect=move(opinion.aspect), expression=move(opinion.expression))
        for opinion in record.opinions
    ]
    return replace(record, text=text, opinions=opinions)

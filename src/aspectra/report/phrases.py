"""The words that reviewers most often use for a theme's complaints and praise."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from aspectra.highlight import readable
from aspectra.records import Opinion
from aspectra.report.reviews import Cell, Indexes, PackedReviews
from aspectra.report.statistics import ENOUGH

PHRASES = 3
ASPECTS = 4
_SAMPLE = 600  # reviews read for each cell: the commonest wordings show long before
_LONGEST = 48  # characters
# What may stand between an aspect and its expression in one phrase: two short words of one clause.
_LINK = re.compile(r" ?(?:[\w'’-]{1,7} ?){0,2}")


def typical_phrases(reviews: PackedReviews, cell: Cell, members: Indexes) -> list[str]:
    """A few short phrases, verbatim, made of the commonest aspects and expressions."""
    found = [
        (_words(opinion), phrase, opinion.confidence or 0)
        for text, opinion in _sample(reviews, cell, members)
        if (phrase := _phrase(text, opinion))
    ]
    pairs = Counter(words for words, _, _ in found)
    aspects = Counter(aspect for (aspect, _), _, _ in found if aspect)
    expressions = Counter(expression or aspect for (aspect, expression), _, _ in found)
    spellings = Counter(phrase.lower() for _, phrase, _ in found)

    def rank(entry: tuple[tuple[str, str], str, float]) -> tuple[float, ...]:
        (aspect, expression), phrase, confidence = entry
        # A bare "bad" says little; a bare "won't open" says a lot.
        telling = "…" not in phrase and (bool(aspect) or " " in expression)
        recurs = pairs[aspect, expression] * expressions[expression or aspect]
        # Where no wording recurs, a sure and short one about a common aspect reads best.
        clear = confidence * (aspects[aspect] / len(phrase)) ** 0.25
        return telling, recurs, spellings[phrase.lower()], clear

    phrases: dict[str, str] = {}  # by expression, so that they say different things
    for (aspect, expression), phrase, _ in sorted(found, key=rank, reverse=True):
        said = expression or aspect
        if len(phrases) < PHRASES and not any(said in old or old in said for old in phrases):
            phrases[said] = phrase
    return list(phrases.values())


def typical_aspects(
    reviews: PackedReviews, members: Mapping[Cell, Indexes]
) -> dict[str | None, list[str]]:
    """Each theme's commonest aspects, without those, such as the brand, that turn up in all."""
    counts: dict[str | None, Counter[str]] = {}
    everywhere: Counter[str] = Counter()
    for (theme, polarity), indexes in members.items():
        if polarity is None:
            counts[theme] = Counter()
            for _, opinion in _sample(reviews, (theme, None), indexes):
                if 0 < len(aspect := _words(opinion)[0]) <= _LONGEST:
                    counts[theme][aspect] += _stride(indexes)
            everywhere.update(counts[theme])
    typical = {}
    for theme, own in counts.items():
        least = 1 if len(members[theme, None]) < ENOUGH else 2  # in a large theme, once is chance
        common = (a for a, n in own.most_common() if n >= max(least, everywhere[a] / 3))
        typical[theme] = list(islice(common, ASPECTS))
    return typical


def _stride(members: Indexes) -> int:
    return len(members) // _SAMPLE + 1


def _sample(reviews: PackedReviews, cell: Cell, members: Indexes) -> Iterator[tuple[str, Opinion]]:
    theme, polarity = cell
    for index in members[:: _stride(members)].tolist():
        for opinion in reviews.opinions(index):
            if opinion.theme == theme and polarity in (None, opinion.polarity):
                yield reviews.texts[index], opinion


def _words(opinion: Opinion) -> tuple[str, str]:
    aspect, expression = (
        _one_line(span.text).lower() if span else ""
        for span in (opinion.aspect, opinion.expression)
    )
    return aspect, expression


def _phrase(text: str, opinion: Opinion) -> str | None:
    spans = sorted(filter(None, (opinion.aspect, opinion.expression)), key=lambda span: span.start)
    if not spans:
        return None
    between = text[spans[0].end : spans[-1].start]
    if _LINK.fullmatch(between):
        phrase = text[spans[0].start : max(span.end for span in spans)]
    else:
        phrase = " … ".join(span.text for span in spans)
    return _one_line(phrase) if len(phrase) <= _LONGEST else None


def _one_line(text: str) -> str:
    return " ".join(readable(text).split())

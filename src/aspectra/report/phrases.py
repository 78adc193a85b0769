"""The words that reviewers most often use for a theme's complaints and praise."""

import re
from collections import Counter
from collections.abc import Iterator

from aspectra.highlight import readable
from aspectra.records import Opinion
from aspectra.report.reviews import Cell, Indexes, PackedReviews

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
    spellings = Counter(phrase.lower() for _, phrase, _ in found)

    def rank(entry: tuple[tuple[str, str], str, float]) -> tuple[float, ...]:
        words, phrase, confidence = entry
        # Where no wording recurs, a sure and short one about a common aspect reads best.
        clear = confidence * (aspects[words[0]] / len(phrase)) ** 0.25
        return all(words), pairs[words], "…" not in phrase, spellings[phrase.lower()], clear

    phrases: dict[str, str] = {}  # by expression, so that they say different things
    for (aspect, expression), phrase, _ in sorted(found, key=rank, reverse=True):
        said = expression or aspect
        if len(phrases) < PHRASES and not any(said in old or old in said for old in phrases):
            phrases[said] = phrase
    return list(phrases.values())


def typical_aspects(reviews: PackedReviews, cell: Cell, members: Indexes) -> list[str]:
    aspects = Counter(_words(opinion)[0] for _, opinion in _sample(reviews, cell, members))
    return [aspect for aspect, _ in aspects.most_common() if 0 < len(aspect) <= _LONGEST][:ASPECTS]


def _sample(reviews: PackedReviews, cell: Cell, members: Indexes) -> Iterator[tuple[str, Opinion]]:
    theme, polarity = cell
    for index in members[:: len(members) // _SAMPLE + 1].tolist():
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

"""The words that reviewers most often use for a theme's complaints and praise."""

from collections import Counter
from collections.abc import Iterator

from aspectra.highlight import readable
from aspectra.records import Opinion
from aspectra.report.reviews import Cell, Indexes, PackedReviews

PHRASES = 3
_SAMPLE = 600  # reviews read for each cell: the commonest wordings show long before
_LONGEST = 48  # characters
_GAP = 12  # characters between an aspect and an expression that still read as one phrase


def typical_phrases(reviews: PackedReviews, cell: Cell, members: Indexes) -> list[str]:
    """A few short phrases, verbatim, made of the commonest aspects and expressions."""
    found = [
        (_words(opinion), phrase, opinion.confidence or 0)
        for text, opinion in _sample(reviews, cell, members)
        if (phrase := _phrase(text, opinion))
    ]
    pairs = Counter(words for words, _, _ in found)
    aspects = Counter(aspect for (aspect, _), _, _ in found if aspect)

    def rank(entry: tuple[tuple[str, str], str, float]) -> tuple[float, ...]:
        words, phrase, confidence = entry
        return all(words), pairs[words], "…" not in phrase, confidence * aspects[words[0]] ** 0.25

    phrases: dict[str, str] = {}  # one for each expression, so that they say different things
    for (aspect, expression), phrase, _ in sorted(found, key=rank, reverse=True):
        phrases.setdefault(expression or aspect, phrase)
    return list(phrases.values())[:PHRASES]


def typical_aspects(reviews: PackedReviews, cell: Cell, members: Indexes) -> list[str]:
    aspects = Counter(_words(opinion)[0] for _, opinion in _sample(reviews, cell, members))
    return [aspect for aspect, _ in aspects.most_common() if 0 < len(aspect) <= _LONGEST][:4]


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
    # Punctuation between the two means that they stand in different clauses.
    if len(between) <= _GAP and all(c.isalnum() or c in " '’-" for c in between):
        phrase = text[spans[0].start : max(span.end for span in spans)]
    else:
        phrase = " … ".join(span.text for span in spans)
    return _one_line(phrase) if len(phrase) <= _LONGEST else None


def _one_line(text: str) -> str:
    return " ".join(readable(text).split())

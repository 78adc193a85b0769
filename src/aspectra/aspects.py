"""Opinions on aspects that the user names."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from aspectra.errors import AspectraError
from aspectra.records import Opinion, Result, Span
from aspectra.runtime.tasks import Classifier
from aspectra.text import split_words
from aspectra.themes.lists import MAX_THEMES
from aspectra.themes.scoring import Scorer, Wording, embed_opinions, least_scores, wordings
from aspectra.themes.table import Table, stem, stems

MAX_NAME = 200


def check_aspects(aspects: Iterable[str]) -> list[str]:
    """The names, each once."""
    if isinstance(aspects, str):
        raise TypeError(f"aspects is a list of names; write [{aspects!r}]")
    names = list(aspects)
    for name in names:
        if not isinstance(name, str) or len(name) > MAX_NAME or not split_words(name).words:
            raise AspectraError(
                f"{name!r:.60} cannot name an aspect. Give a word or a phrase of up to "
                f"{MAX_NAME} characters, such as 'battery life'."
            )
    if len(names) > MAX_THEMES:
        raise AspectraError(f"{len(names):,} aspects are named. Ask for up to {MAX_THEMES:,}.")
    return list(dict.fromkeys(names))


class NamedAspects:
    """Finds what texts say of each name. One name's answer never depends on the others.

    A mention of the name gets the extracted opinions on it, or else the classifier's verdict.
    An opinion also counts if the theme table puts it near the name ("overpriced" for "price").
    """

    def __init__(
        self, names: Sequence[str], table: Table, classifier: Classifier | None, extracts: bool
    ) -> None:
        self.names = names
        self._table = table
        self._classifier = classifier
        self._extracts = extracts
        self._scorer = Scorer(table, dict.fromkeys(names, ""))
        # GCAE's category form judges only the categories that it was trained on, and no terms.
        term = Opinion(Span("a", 0, 1), None, "positive")
        self._by_category = classifier is not None and not (extracts or classifier.covers(term))
        if classifier and self._by_category:
            for name in names:
                if not classifier.covers(Opinion(None, None, "positive", category=name)):
                    raise AspectraError(
                        f"{name!r} is not a category of this model. Ask for those that its "
                        "config.json lists under 'categories'."
                    )

    def select(self, records: Sequence[Result]) -> list[list[Opinion]]:
        """From records with their extracted opinions, those on a name, which is their `theme`."""
        found = [list(self._about(record)) for record in records]
        asked = [
            replace(record, opinions=[opinion for opinion in own if opinion.polarity is None])
            for record, own in zip(records, found, strict=True)
        ]
        asked = [record for record in asked if record.opinions]
        if self._classifier and asked:
            verdicts = (opinion for own in self._classifier.classify(asked) for opinion in own)
            found = [[o if o.polarity else next(verdicts) for o in own] for own in found]
        return [sorted(own, key=lambda opinion: opinion.start) for own in found]

    def _about(self, record: Result) -> Iterator[Opinion]:
        text = split_words(record.text)
        stemmed = tuple(map(stem, text.words))
        opinions, worded = record.opinions, wordings(record)
        if not self._extracts:  # any word may then be the aspect that implies a name
            spans = (text.span(record.text, at, at) for at in range(len(stemmed)))
            opinions = [Opinion(span, None, None) for span in spans]
            worded = (Wording(word, "", "", "") for word in text.words)
        vectors = embed_opinions(self._table, worded)
        scores = (self._scorer(vectors).T - least_scores(self._table, vectors)).tolist()
        for name, wanted, own in zip(self.names, map(stems, self.names), scores, strict=True):
            mentions = [
                text.span(record.text, at, at + len(wanted) - 1)
                for at, first in enumerate(stemmed)
                if first == wanted[0] and stemmed[at : at + len(wanted)] == wanted
            ]
            near = {
                opinion: score
                for opinion, score in zip(opinions, own, strict=True)
                if score >= self._table.config.implied and not _is_sibling(opinion.aspect, wanted)
            }
            if self._extracts:
                found = _extracted(opinions, mentions, near)
            else:
                found = self._to_classify(name, mentions, near)
            yield from (replace(opinion, theme=name) for opinion in found)

    def _to_classify(
        self, name: str, mentions: Sequence[Span], near: dict[Opinion, float]
    ) -> list[Opinion]:
        """What to ask a model that finds nothing itself."""
        if not mentions and not near:
            return []
        if self._by_category:
            return [Opinion(None, None, None, category=name)]
        return [Opinion(span, None, None) for span in mentions] or [max(near, key=near.__getitem__)]


def _extracted(
    opinions: Sequence[Opinion], mentions: Sequence[Span], near: Iterable[Opinion]
) -> list[Opinion]:
    # Where the text uses the name, other aspects are other things.
    found = dict.fromkeys(o for o in near if not (mentions and o.aspect))
    unjudged = dict.fromkeys(mentions)
    for opinion in opinions:
        if span := opinion.aspect or opinion.expression:
            first = bisect_right(mentions, span.start, key=lambda mention: mention.end)
            after = bisect_left(mentions, span.end, key=lambda mention: mention.start)
            for mention in mentions[first:after]:
                found[opinion] = None
                unjudged.pop(mention, None)
    return [*found, *(Opinion(mention, None, None) for mention in unjudged)]


def _is_sibling(aspect: Span | None, wanted: Sequence[str]) -> bool:
    """Whether an aspect is another of the same kind, as "dinner menu" is to "lunch menu"."""
    if aspect is None or len(wanted) < 2:
        return False
    own = stems(aspect.text)
    return len(own) > 1 and own[-1] == wanted[-1] and not set(own[:-1]) & set(wanted)

"""Opinions on aspects that the user names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from aspectra.errors import AspectraError
from aspectra.records import Opinion, Result, Span
from aspectra.runtime.tasks import Classifier
from aspectra.text import Sentence, split_words
from aspectra.themes.lists import MAX_THEMES
from aspectra.themes.scoring import Scorer, embed_opinions, wordings
from aspectra.themes.table import Table, fold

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
        self._stems = [_stems(split_words(name)) for name in names]
        self._scorer = Scorer(table, dict.fromkeys(names, ""))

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
        stems = _stems(text)
        if not self._extracts:  # any word may then be the aspect that implies a name
            words = (text.span(record.text, at, at) for at in range(len(stems)))
            record = replace(record, opinions=[Opinion(word, None, None) for word in words])
        scores = self._scorer(embed_opinions(self._table, wordings(record))).T.tolist()
        for name, wanted, own in zip(self.names, self._stems, scores, strict=True):
            mentions = [
                text.span(record.text, at, at + len(wanted) - 1)
                for at, stem in enumerate(stems)
                if stem == wanted[0] and stems[at : at + len(wanted)] == wanted
            ]
            near = {
                opinion: score
                for opinion, score in zip(record.opinions, own, strict=True)
                if score >= self._table.config.implied and not _is_sibling(opinion.aspect, wanted)
            }
            if self._extracts:
                opinions = _extracted(record.opinions, mentions, near)
            else:
                opinions = self._to_classify(name, mentions, near)
            yield from (replace(opinion, theme=name) for opinion in opinions)

    def _to_classify(
        self, name: str, mentions: Sequence[Span], near: dict[Opinion, float]
    ) -> list[Opinion]:
        """What to ask a model that finds nothing itself."""
        assert self._classifier is not None
        if not mentions and not near:
            return []
        if self._classifier.covers(Opinion(None, None, "positive", category=name)):
            return [Opinion(None, None, None, category=name)]
        return [Opinion(span, None, None) for span in mentions] or [max(near, key=near.__getitem__)]


def _extracted(
    opinions: Sequence[Opinion], mentions: Sequence[Span], near: Iterable[Opinion]
) -> list[Opinion]:
    # Where the text uses the name, other aspects are other things.
    found = dict.fromkeys(o for o in near if not (mentions and o.aspect))
    for mention in mentions:
        own = [o for o in opinions if (span := o.aspect or o.expression) and span.overlaps(mention)]
        found |= dict.fromkeys(own or [Opinion(mention, None, None)])
    return list(found)


def _is_sibling(aspect: Span | None, wanted: Sequence[str]) -> bool:
    """Whether an aspect is another of the same kind, as "dinner menu" is to "lunch menu"."""
    if aspect is None or len(wanted) < 2:
        return False
    stems = _stems(split_words(aspect.text))
    return len(stems) > 1 and stems[-1] == wanted[-1] and not set(stems[:-1]) & set(wanted)


def _stems(sentence: Sentence) -> list[str]:
    return [_stem(word) for word in sentence.words]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """A word without its case, accents or plural ending."""
    word = word if word.isdigit() else fold(word.casefold())
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    return re.sub(r"(?<=ss|sh|ch|\wx)es$|(?<=\w[^s])s$", "", word)

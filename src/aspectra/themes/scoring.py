"""How near an opinion is to a theme."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aspectra.records import Opinion, Result
from aspectra.themes.table import Bag, Table, Vectors, unit

_REACH = 120
"""Characters of context on each side of an expression, where no stop comes sooner."""
_GENERAL_LEAD = 0.8
"""A theme must fit this well, compared with the whole: "Great place" is about no part of it."""
_SENTENCE_END = re.compile(r"[.!?](?!\d)|[\n。！？<>]")
_CLAUSE_END = re.compile(r"[,;:()，；、：]| (?:and|but|though|although|while|whereas|yet|-) ", re.I)
_PHRASE_END = re.compile(r"[,;:./&|()\n，；、：。]| (?:and|or) ", re.I)


class Wording(NamedTuple):
    """The words that say what an opinion is about. The parts overlap."""

    aspect: str
    expression: str
    clause: str
    sentence: str

    def bag(self, table: Table) -> Bag:
        return [table.rows(part) if part else () for part in self]


def wordings(result: Result) -> Iterator[Wording]:
    """One for each opinion. This cuts more roughly than `split_sentences`, and far faster."""
    if not result.opinions:
        return
    text = result.text
    stops = [match.start() for match in _SENTENCE_END.finditer(text)]
    breaks = sorted(stops + [match.start() for match in _CLAUSE_END.finditer(text)])
    for opinion in result.opinions:
        yield Wording(
            opinion.aspect.text if opinion.aspect else opinion.category or "",
            opinion.expression.text if opinion.expression else "",
            _around(text, breaks, opinion),
            _around(text, stops, opinion),
        )


def _around(text: str, cuts: Sequence[int], opinion: Opinion) -> str:
    if (span := opinion.anchor) is None:
        return text[: 2 * _REACH]
    before, after = bisect_right(cuts, span.start - 1), bisect_left(cuts, span.end)
    start = cuts[before - 1] if before else 0
    end = cuts[after] if after < len(cuts) else len(text)
    return text[max(start, span.start - _REACH) : min(end, span.end + _REACH)]


def embed_opinions(table: Table, opinions: Iterable[Wording]) -> Vectors:
    config = table.config
    bags = [wording.bag(table) for wording in opinions]
    named = np.array([bool(bag[0]) for bag in bags], bool)
    weights = np.where(named[:, None], config.named, config.implicit)  # [opinions, parts]
    return unit(table.add(bags, weights), config.damping)


def least_scores(table: Table, opinions: Vectors) -> Vectors:
    """The score that each opinion needs. It is higher if something else fits plainly."""
    topical = table.config.threshold + table.config.rivalry * nearest(opinions, table.topics)
    least: Vectors = np.maximum(topical, _GENERAL_LEAD * nearest(opinions, table.general))
    return least


def nearest(opinions: Vectors, meanings: Vectors) -> Vectors:
    scores: Vectors = (opinions @ meanings.T).max(axis=1, initial=0)
    return scores


def phrases(name: str, description: str) -> list[str]:
    """The name, and each thing that the name or the description lists."""
    parts = _PHRASE_END.split(f"{name},{description}")
    return list(dict.fromkeys([name, *filter(None, map(str.strip, parts))]))


class Scorer:
    """Scores opinions against a list of themes, by cosine.

    A description is usually a list, and an opinion concerns one item of it. So a score blends
    the nearness to the whole theme with that to its nearest phrase.
    """

    def __init__(self, table: Table, themes: Mapping[str, str]) -> None:
        self._table = table
        config = table.config
        names, descriptions = table.embed(list(themes)), table.embed(list(themes.values()))
        self.meanings = unit(config.name_weight * names + (1 - config.name_weight) * descriptions)
        listed = [phrases(*theme) for theme in themes.items()]
        self._phrases = table.embed([phrase for own in listed for phrase in own])
        self._starts = np.cumsum([0, *map(len, listed)])[:-1]
        self._overall = nearest(names, table.general[:1]) >= config.duplicate

    def __call__(self, opinions: Vectors) -> Vectors:
        """[opinions, size] to [opinions, themes]."""
        if not len(self.meanings):
            return np.zeros((len(opinions), 0), np.float32)
        single = np.maximum.reduceat(opinions @ self._phrases.T, self._starts, axis=1)
        share = self._table.config.phrase_weight
        mixed = share * single + (1 - share) * (opinions @ self.meanings.T)
        scores: Vectors = mixed.astype(np.float32)
        if self._overall.any():
            general = nearest(opinions, self._table.general)[:, None]
            scores = np.where(self._overall, np.maximum(scores, general), scores)
        return scores

    def choose(self, opinions: Vectors) -> list[int]:
        """The index of each opinion's theme, or -1."""
        if not len(self.meanings):
            return [-1] * len(opinions)
        scores = self(opinions)
        fits = scores.max(axis=1) >= least_scores(self._table, opinions)
        chosen: list[int] = np.where(fits, scores.argmax(axis=1), -1).tolist()
        return chosen

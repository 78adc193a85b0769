"""Find the themes of a set of reviews.

A candidate is a name: one of the table's topics, or an aspect that the reviews often use. Names
are chosen greedily, by how much nearer each brings the opinions to some chosen name (facility
location). Nothing is random, and the outcome is only names and descriptions, which are then
assigned like any list of the user's.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from aspectra.records import Result
from aspectra.themes.scoring import Scorer, embed_opinions, least_scores, nearest, wordings
from aspectra.themes.table import Table, stems

MAX_DISCOVERED = 20
SAMPLED_TEXTS = 6_000
_OPINIONS_A_TEXT = 10
_CANDIDATE_TERMS = 300
_DESCRIPTION_TERMS = 8
_LEAST_SHARE = 0.004
"""A theme must be in this many texts for each opinion of the sample, and in two at least."""
_CLEAR_FIT = 0.14
_NEAR_ENOUGH = 0.15
"""Nearness counts over this range, from a clear fit upwards: breadth beats a perfect fit."""
_BONUS = 1.25
"""A topic's name reads better than a term, and better still if the reviews use it too."""
_REACH = 2
"""A term stands for at most this many times its own opinions: "snacks" does not name all food."""
_ALIKE = 0.45
_GENERAL_SHARE = 0.4
"""A term names the whole thing under review if this share of its opinions are general."""


class _Term(NamedTuple):
    text: str
    opinions: list[int]
    size: int
    """The number of texts that use it."""
    is_general: bool


def discover(table: Table, results: Iterable[Result], limit: int) -> dict[str, str]:
    sample = _Sample(table, results)
    names = sample.choose_names(limit)
    themes = sample.describe(names)
    return {
        name: themes[name]
        for name, size in sample.sizes(themes).most_common()
        # A small topic that none of the reviews' own terms is like was only the least bad fit.
        if size >= sample.least_size * (1 if themes[name] else 8)
    }


class _Sample:
    """The opinions of the texts with the lowest hashes: the same in whatever order they come."""

    def __init__(self, table: Table, results: Iterable[Result]) -> None:
        texts = heapq.nsmallest(
            SAMPLED_TEXTS,
            (result for result in results if result.opinions),
            lambda result: (crc32(result.text.encode(errors="replace")), result.text),
        )
        worded = [list(wordings(result))[:_OPINIONS_A_TEXT] for result in texts]
        opinions = [wording for own in worded for wording in own]
        self.table = table
        self.least_size = max(2, round(_LEAST_SHARE * len(opinions)))
        self.owners = [index for index, own in enumerate(worded) for _ in own]
        self.vectors = embed_opinions(table, opinions)
        self.least = least_scores(table, self.vectors)
        part = np.maximum(nearest(self.vectors, table.topics), table.config.threshold)
        self.general = nearest(self.vectors, table.general) > part
        aspects = self._terms([wording.aspect for wording in opinions])
        # If "hotel" is the whole thing under review, so is a "motel" too rare to tell by.
        wholes = [t.text for t in aspects if t.is_general and t.size >= 3 * self.least_size]
        likeness = nearest(table.embed([term.text for term in aspects]), table.embed(wholes))
        self.aspects = [
            term
            for term, like in zip(aspects, likeness, strict=True)
            if like < table.config.duplicate or term.size >= 2 * self.least_size
        ]
        self.expressions = self._terms([wording.expression for wording in opinions])

    def choose_names(self, limit: int) -> list[str]:
        config = self.table.config
        terms = [t for t in self.aspects if t.size >= self.least_size and not t.is_general]
        del terms[_CANDIDATE_TERMS:]
        names = [*config.topics, *(term.text[0].upper() + term.text[1:] for term in terms)]
        meanings = self.table.embed(names)
        specific = np.flatnonzero(~self.general)
        # Opinions that barely fit would add up to a theme about nothing.
        nearness = meanings @ self.vectors[specific].T - (self.least[specific] + _CLEAR_FIT)
        nearness = nearness.clip(0, _NEAR_ENOUGH) / _NEAR_ENOUGH  # [names, opinions]
        used = {stems(term.text) for term in terms}
        bonuses = [_BONUS ** (1 + (stems(topic) in used)) for topic in config.topics]
        worth = np.array(bonuses + [1.0] * len(terms))
        ceilings = [np.inf] * len(config.topics) + [_REACH * len(term.opinions) for term in terms]
        aspects = {stems(term.text) for term in self.aspects}
        spoken = np.array(
            [stems(topic) in aspects for topic in config.topics] + [False] * len(terms)
        )
        chosen: list[str] = []
        while len(chosen) < min(limit, len(names)):
            gains = worth * np.minimum(nearness.sum(axis=1), ceilings)
            best = gains.argmax()
            if gains[best] < 0.75 * self.least_size:
                break
            # Of two names for one thing, the reviews' own: a car has "Reliability", and not "Bugs".
            twins = gains * spoken * (meanings @ meanings[best] >= config.duplicate)
            if best < len(config.topics) and twins.max() > gains[best] / 2:
                best = twins.argmax()
            chosen.append(names[best])
            worth[meanings @ meanings[best] >= config.duplicate] = 0
            worth[[_is_within(name, names[best]) for name in names]] = 0
            nearness -= nearness[best].copy()  # what each name would still add
            np.maximum(nearness, 0, out=nearness)
        return chosen

    def describe(self, names: Sequence[str]) -> dict[str, str]:
        """For each name, the commonest terms that belong to it and mean something like it."""
        homes = Scorer(self.table, dict.fromkeys(names, "")).choose(self.vectors)
        meanings = self.table.embed(names)
        spelt = {stems(term.text): term.text for term in self.aspects}
        listed = [[spelt[stems(name)]] if stems(name) in spelt else [] for name in names]
        for terms, room in (self.aspects, _DESCRIPTION_TERMS), (self.expressions, 4):
            for term, vector in zip(terms, self.table.embed([t.text for t in terms]), strict=True):
                [(home, count)] = Counter(homes[i] for i in term.opinions).most_common(1)
                if (
                    home >= 0
                    and not term.is_general
                    and 2 * count > len(term.opinions)
                    and len(listed[home]) < room
                    and vector @ meanings[home] >= _ALIKE
                    and not any(_is_within(term.text, other) for other in listed[home])
                ):
                    listed[home].append(term.text)
        return {name: ", ".join(own) for name, own in zip(names, listed, strict=True)}

    def sizes(self, themes: dict[str, str]) -> Counter[str]:
        """The number of texts that each theme is assigned in."""
        names = list(themes)
        homes = Scorer(self.table, themes).choose(self.vectors)
        pairs = dict.fromkeys(zip(homes, self.owners, strict=True))
        return Counter(names[home] for home, _ in pairs if home >= 0)

    def _terms(self, spans: Sequence[str]) -> list[_Term]:
        """The short, plain terms among `spans`, commonest first, as usually spelt."""
        groups = defaultdict(list)
        for index, span in enumerate(spans):
            if len(span) <= 30 and span.isprintable() and span[:1].isalpha() and span[-1].isalnum():
                groups[stems(span)].append(index)
        terms = []
        for own in groups.values():
            size = len({self.owners[index] for index in own})
            if size > self.least_size // 7 and _is_plain(spans[own[0]]):
                [(text, _)] = Counter(_uncapitalised(spans[i]) for i in own).most_common(1)
                general = bool(self.general[own].mean() >= _GENERAL_SHARE)
                terms.append(_Term(text, own, size, general))
        return sorted(terms, key=lambda term: -term.size)


def _is_within(term: str, broader: str) -> bool:
    """Whether a term only narrows another, as "standard rooms" does "room"."""
    return stems(term)[-len(stems(broader)) :] == stems(broader)


def _is_plain(term: str) -> bool:
    """Whether a term is made of words, and is more than a pronoun such as "it" or "lo"."""
    if len(term) < 3 and term.isascii() and not term.isupper():
        return False
    return all(word[0].isalpha() or word == "-" for word in stems(term))


def _uncapitalised(term: str) -> str:
    """In lower case, unless it is an abbreviation such as "TV"."""
    return term if term.isupper() and len(term) <= 3 else " ".join(term.lower().split())

"""Training batches: opinions, and themes written as a user might write them."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from aspectra.records import Result
from aspectra.themes.scoring import Wording, wordings

CATALOGUE = Path(__file__).with_name("catalogue.toml")
BUSINESSES = Path(__file__).with_name("businesses.toml")
OVERALL = "overall"


class Entry(NamedTuple):
    """A theme of the catalogue, whose header explains the fields."""

    names: list[str]
    topics: list[str]
    about: list[str]
    says: list[str]


class Example(NamedTuple):
    wording: Wording
    topic: str


class Theme(NamedTuple):
    name: str
    description: str
    covers: set[str]
    """The topics whose opinions belong to it."""
    related: set[str]
    """The topics that might, and so count neither way."""


def catalogue() -> list[Entry]:
    entries = tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))
    lists = {name: {k: v.split("; ") for k, v in own.items()} for name, own in entries.items()}
    return [
        Entry([name, *own["names"]], own["topics"], own["about"], own.get("says", []))
        for name, own in lists.items()
    ]


def examples(labelled: Sequence[Result]) -> list[Example]:
    return [
        Example(*pair)
        for record in labelled
        for pair in zip(wordings(record), record.meta["topics"], strict=True)
    ]


class Episodes:
    def __init__(self, labelled: Sequence[Result], seed: int = 1) -> None:
        self._random = Random(seed)
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self.examples = examples(labelled)
        self._aspects = defaultdict(list)
        for wording, topic in self.examples:
            if wording.aspect:
                self._aspects[topic].append(wording.aspect.lower())
        # Rare topics are drawn more often than they occur, and the catalogue's phrases more still.
        counts = Counter(topic for _, topic in self.examples)
        weights = [max(0.35, min(1.0, (40 / counts[topic]) ** 0.5)) for _, topic in self.examples]
        self._all = catalogue()
        for entry in self._all:
            for topic in entry.topics:
                self._entries[topic].append(entry)
            self.examples += [Example(_said(said), entry.topics[0]) for said in entry.says]
            weights += [2.0] * len(entry.says)
        self._weights = list(accumulate(weights))
        self._businesses = list(tomllib.loads(BUSINESSES.read_text(encoding="utf-8")).items())

    def draw(self, n_opinions: int, n_themes: int) -> tuple[list[Example], list[Theme]]:
        drawn = self._random.choices(self.examples, cum_weights=self._weights, k=n_opinions)
        return drawn, [self.theme(example.topic) for example in drawn[:n_themes]]

    def draw_businesses(self, n: int) -> tuple[list[Example], list[Theme]]:
        """Whole lists of themes, in which a theme's only rivals are those of its own business."""
        said, themes = [], []
        drawn = self._random.sample(self._businesses, n)
        for business, listed in drawn:
            others = {f"{b}/{theme}" for b, own in drawn if b != business for theme in own}
            for theme, says in listed.items():
                topic = f"{business}/{theme}"
                said += [Example(_said(phrase), topic) for phrase in says.split("; ")]
                name, description = theme.split(": ")
                themes.append(Theme(name, description, {topic}, others))
        general = self._random.sample(self._entries[OVERALL][0].says, 2 * n)
        return said + [Example(_said(phrase), OVERALL) for phrase in general], themes

    def theme(self, topic: str) -> Theme:
        """A theme that covers the topic."""
        random, entries = self._random, self._entries[topic]
        aspects = self._aspects[topic]
        terms = random.sample(aspects, min(len(aspects), random.randint(0, 3)))
        if not entries or (aspects and random.random() < 0.25):
            related = {other for entry in entries for other in entry.topics}
            return Theme(topic, "" if topic == OVERALL else ", ".join(terms), {topic}, related)
        chosen = [random.choice(entries)]
        if random.random() < 0.15:  # users join things that we keep apart
            chosen.append(random.choice(self._all[1:]))
        about = [
            phrase
            for entry in chosen
            for phrase in random.sample(entry.about, min(len(entry.about), random.randint(1, 3)))
        ]
        if len(chosen) == 1 and random.random() < 0.2:
            about = []
        covers = {other for entry in chosen for other in entry.topics}
        related = {other for near in self._entries[chosen[0].topics[0]] for other in near.topics}
        return Theme(random.choice(random.choice(chosen).names), ", ".join(about), covers, related)


def _said(phrase: str) -> Wording:
    """A lone word is taken for an aspect, and anything longer for an implicit opinion."""
    return Wording("" if " " in phrase else phrase, phrase, phrase, phrase)

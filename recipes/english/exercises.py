"""The sentences on which the teachers teach: each with a convention, and aspects to judge."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

from aspectra.corpora.leakage import reduced
from aspectra.records import Opinion, Result, Span
from aspectra.runtime.span import DEFAULT_CONVENTION
from aspectra.text import split_sentences
from aspectra.text.language import is_foreign
from recipes.english import labels
from recipes.english.augment import Augmenter
from recipes.english.contrast import Contraster
from recipes.english.pool import CONTRASTS, Pool

BARRED = re.compile("bank|health|products-mixed|tripadvisor|yelp")
"""Files of our test domains, and files whose terms keep them out of a shipped model."""
LIKE_SEMEVAL = re.compile("restaurant|electronics|proscons")
WRITTEN = Path(__file__).parent / "written.txt"
"""Sentences that a language model wrote for the project, without labels."""
MAX_WORDS = 48
ASKED = 3
"""The most aspects that are given in one sentence."""


def draw(pool: Pool, folder: Path, count: int) -> list[Result]:
    """Shuffled exercises. Those of a smaller count are the first of a larger one."""
    random = Random("exercises")
    files = {
        path.name: _sentences(labels.reviews(path), pool)
        for path in sorted(folder.glob("*.jsonl.gz"))
        if not BARRED.search(path.name)
    }
    near = [texts for name, texts in files.items() if LIKE_SEMEVAL.search(name)]
    public = _sentences((r.text for s in ("memd", "semeval", "mams") for r in pool.train[s]), pool)
    own, judged = pool.train[DEFAULT_CONVENTION], pool.train[CONTRASTS]
    written = _sentences(WRITTEN.read_text(encoding="utf-8").splitlines(), pool)
    contrast = Contraster(pool.train["aste"], random)

    def careless(records: Sequence[Result]) -> Iterator[Result]:
        """Our sentences, changed. They hold the domains that public reviews lack."""
        augment = Augmenter(records, random)
        for record in _endless(records, random):
            yield next((r for r in map(augment, [record] * 20) if r.text != record.text), record)

    def raw(groups: Iterable[Sequence[str]], convention: str) -> Iterator[Result]:
        """Sentences from each group, in proportion to the root of its size."""
        groups = [texts for texts in groups if texts]
        ask = _Asker(pool.train[convention], random)
        streams = [_endless(texts, random) for texts in groups]
        weights = [len(texts) ** 0.5 for texts in groups]
        while True:
            yield ask(next(random.choices(streams, weights)[0]), convention)

    shares = {
        raw(list(files.values()) or [public], DEFAULT_CONVENTION): 0.46,
        careless(own): 0.12,
        raw([written], DEFAULT_CONVENTION): 0.02,
        careless([Result(text, convention=DEFAULT_CONVENTION) for text in written]): 0.03,
        raw([public, public, *near], "aste"): 0.18,
        (r for r in raw([public, *near], "semeval") if r.opinions): 0.08,
        map(contrast, _endless(judged, random)): 0.06,
        (r for r in raw([public, *near], "mams") if len(r.opinions) > 1): 0.05,
    }
    return [next(stream) for stream in random.choices([*shares], [*shares.values()], k=count)]


def _sentences(reviews: Iterable[str], pool: Pool) -> list[str]:
    """The distinct English sentences of the reviews that are not held out."""
    found = {}
    for review in reviews:
        if review not in pool.held_out and not is_foreign(review, "en"):
            for sentence in split_sentences(review):
                if len(sentence.words) <= MAX_WORDS:
                    text = review[sentence.starts[0] : sentence.ends[-1]]
                    found[reduced(text)] = text
    return [text for key, text in found.items() if key and text not in pool.held_out]


def _endless[T](items: Sequence[T], random: Random) -> Iterator[T]:
    while True:
        yield from random.sample(items, len(items))


class _Asker:
    """Gives as aspects the terms that a convention's labels often have as aspects."""

    def __init__(self, labelled: Sequence[Result], random: Random) -> None:
        counts = Counter(o.aspect.text.lower() for r in labelled for o in r.opinions if o.aspect)
        self._terms = {term for term, count in counts.items() if count >= 3}
        self._random = random

    def __call__(self, text: str, convention: str) -> Result:
        words = list(re.finditer(r"\w+", text))
        spans: list[Span] = []
        for at, word in enumerate(words):
            longest_first = (Span.of(text, word.start(), w.end()) for w in words[at : at + 3][::-1])
            term = next((span for span in longest_first if span.text.lower() in self._terms), None)
            if term and not (spans and spans[-1].overlaps(term)):
                spans.append(term)
        asked = self._random.sample(spans, min(len(spans), ASKED))
        return Result(text, [Opinion(span, None, None) for span in asked], convention=convention)

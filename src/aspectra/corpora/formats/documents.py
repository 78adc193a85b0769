"""Benchmarks kept as one JSON document: MEMD, ARTS, OpeNER and GCAE's files."""

import json
from collections.abc import Callable, Iterator

from aspectra.corpora.formats.common import (
    NO_EXPRESSION,
    NO_SPANS,
    Tokens,
    by_text,
    occurrences,
    polarity,
)
from aspectra.records import Opinion, Result, Span


def read_memd(content: str) -> Iterator[Result]:
    for item in json.loads(content):
        tokens = Tokens(item["raw_words"])
        opinions = [
            Opinion(
                tokens.span(quad["aspect"]["from"], quad["aspect"]["to"] - 1),
                tokens.span(quad["opinion"]["from"], quad["opinion"]["to"] - 1),
                polarity(quad["sentiment"]),
                category=quad["category"],
            )
            for quad in item["quadruples"]
        ]
        yield Result(tokens.text, opinions, convention="memd")


def read_arts(content: str) -> Iterator[Result]:
    """One record an example. `meta["variant_of"]` is the same for a sentence and its variants."""
    for key, item in json.loads(content).items():
        aspect = Span.of(item["sentence"], item["from"], item["to"])
        opinion = Opinion(aspect, None, polarity(item["polarity"]), unlabelled=NO_EXPRESSION)
        meta = {"variant_of": key.partition("_adv")[0]}
        yield Result(item["sentence"], [opinion], meta=meta, convention="semeval")


def read_gcae(content: str) -> Iterator[Result]:
    """These files have no offsets, and hold terms if nearly every aspect is in its sentence."""
    items = json.loads(content)
    found = [occurrences(item["sentence"], item["aspect"]) for item in items]
    terms = sum(map(bool, found)) > 0.9 * len(items)

    def labels() -> Iterator[tuple[str, Opinion]]:
        for item, spans in zip(items, found, strict=True):
            label = polarity(item["sentiment"])
            if terms and spans:
                opinion = Opinion(spans[0], None, label, unlabelled=NO_EXPRESSION)
            else:
                opinion = Opinion(None, None, label, category=item["aspect"], unlabelled=NO_SPANS)
            yield item["sentence"], opinion

    return by_text(labels(), "semeval")


def read_opener(content: str) -> Iterator[Result]:
    """A part that comes in pieces is read as the stretch from its first piece to its last."""

    def span(text: str, part: list[list[str]]) -> Span | None:
        ends = [int(end) for piece in part[1] for end in piece.split(":")]
        return Span.of(text, min(ends), max(ends)) if ends else None

    for item in json.loads(content):
        text = item["text"]
        opinions = [
            Opinion(
                span(text, o["Target"]), span(text, o["Polar_expression"]), polarity(o["Polarity"])
            )
            for o in item["opinions"]
        ]
        yield Result(text, opinions, convention="opener")


READERS: dict[tuple[str, ...], Callable[[str], Iterator[Result]]] = {
    ("raw_words", "quadruples"): read_memd,
    ("sentence", "aspect", "sentiment"): read_gcae,
    ("sent_id", "opinions"): read_opener,
}
"""By the keys that give that format's items away."""

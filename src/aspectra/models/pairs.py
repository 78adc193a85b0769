"""What SDRN and SynFue share: terms and links as labels, and as opinions in raw text."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import torch
from pydantic import Field
from torch import Tensor

from aspectra.errors import AspectraError
from aspectra.metrics import best_threshold, exact_match, labelled_for
from aspectra.models.base import Model
from aspectra.records import Opinion, Result
from aspectra.runtime.folder import Settings
from aspectra.text import Sentence
from aspectra.text.pieces import Pieces

BATCH_PIECES = 1024
"""The most pieces, padding included, that are scored at once. This is what bounds memory."""
PAIRS_ONLY = "aste"
"""The labelling convention in which a term without a partner is not marked, so none is reported."""

Bounds = tuple[int, int]
"""The first and last word of a term, from 0."""
Term = tuple[Bounds, float]
"""A predicted term and its confidence."""


class PairConfig(Settings):
    encoder: str = "google-bert/bert-base-uncased"
    threshold: float = Field(default=0.5, ge=0, le=1)
    """An aspect and an expression are a pair when their link scores more than this."""
    lone_terms: bool | None = None
    """Also report terms that have no partner. By default, only if the training data has such."""


class Labels(NamedTuple):
    aspects: list[Bounds]
    expressions: list[Bounds]
    links: list[tuple[Bounds, Bounds]]


class Found(NamedTuple):
    """A sentence's terms, and the score of every possible link."""

    aspects: list[Term]
    expressions: list[Term]
    links: Tensor  # [aspects, expressions]


class HasPieces(Protocol):
    @property
    def pieces(self) -> Pieces: ...


class PairModel[Config: PairConfig, Input: HasPieces](Model[Config, tuple[Input, Labels]]):
    """A family that finds terms in a sentence and scores their links, but gives no polarity."""

    task: ClassVar[Literal["pair"]] = "pair"

    @abstractmethod
    def read(self, records: Sequence[Result]) -> list[list[tuple[Sentence, Input]]]:
        """Each record's sentences, with what the network takes of them. Inputs are hashable."""

    @abstractmethod
    def decode(self, batch: Sequence[Input]) -> list[Found]: ...

    def examples(self, records: Sequence[Result]) -> list[tuple[Input, Labels]]:
        usable = _usable(records)
        return [
            (features, _labels(sentence, record.opinions))
            for record, sentences in zip(usable, self.read(usable), strict=True)
            for sentence, features in sentences
        ]

    def length(self, example: tuple[Input, Labels]) -> int:
        return len(example[0].pieces.ids)

    def predictor(self) -> PairExtractor[Input]:
        return PairExtractor(self, self.config.threshold, bool(self.config.lone_terms))

    def tune(self, dev: Sequence[Result]) -> None:
        """Set the threshold to the one with the best pair F1."""
        candidates = PairExtractor(self, threshold=0.1, lone_terms=False).extract(dev)
        pair_scores = partial(exact_match, task="pair")
        threshold = best_threshold(dev, candidates, self.config.threshold, pair_scores)
        self.config = self.config.model_copy(update={"threshold": threshold})


class PairExtractor[Input: HasPieces]:
    def __init__(self, model: PairModel[Any, Input], threshold: float, lone_terms: bool) -> None:
        self.model = model
        self.threshold = threshold
        self.lone_terms = lone_terms

    @torch.inference_mode()
    def extract(self, records: Sequence[Result]) -> list[list[Opinion]]:
        texts = self.model.read(records)
        found: dict[Input, Found] = {}
        for batch in batches([features for text in texts for _, features in text]):
            found.update(zip(batch, self.model.decode(batch), strict=True))
        return [
            sorted(
                (o for s, features in text for o in self._opinions(record, s, found[features])),
                key=lambda opinion: opinion.start,
            )
            for record, text in zip(records, texts, strict=True)
        ]

    def _opinions(self, record: Result, sentence: Sentence, found: Found) -> Iterator[Opinion]:
        linked = found.links > self.threshold
        kept: list[tuple[Bounds | None, Bounds | None, float]] = [
            (found.aspects[a][0], found.expressions[e][0], score)
            for (a, e), score in zip(
                linked.nonzero().tolist(), found.links[linked].tolist(), strict=True
            )
        ]
        if self.lone_terms and record.convention != PAIRS_ONLY:
            paired = {term for pair in kept for term in pair[:2]}
            kept += [(term, None, p) for term, p in found.aspects if term not in paired]
            kept += [(None, term, p) for term, p in found.expressions if term not in paired]
        for aspect, expression, confidence in kept:
            if (anchor := expression or aspect) and anchor[0] in sentence.core:
                yield Opinion(
                    aspect and sentence.span(record.text, *aspect),
                    expression and sentence.span(record.text, *expression),
                    None,
                    round(confidence, 3),
                )


def fitted[Config: PairConfig](config: Config, train: Sequence[Result]) -> Config:
    """The configuration with `lone_terms` settled. Data that links nothing is refused."""
    opinions = [opinion for record in _usable(train) for opinion in record.opinions]
    if not any(o.aspect and o.expression for o in opinions):
        raise AspectraError(
            "The training data links no aspect to an expression, which is all that this family "
            "learns. Label both spans of each opinion, or train the span family."
        )
    if config.lone_terms is not None:
        return config
    lone = any(bool(o.aspect) != bool(o.expression) for o in opinions)
    return config.model_copy(update={"lone_terms": lone})


def _usable(records: Sequence[Result]) -> list[Result]:
    """Where a kind of term was never marked, its absence would be learned as a fact."""
    return [record for record in records if labelled_for(record, {"aspect", "expression"})]


def _labels(sentence: Sentence, opinions: Sequence[Opinion]) -> Labels:
    """A term whose partner stands in another sentence is still a term."""
    located = [
        (o.aspect and sentence.locate(o.aspect), o.expression and sentence.locate(o.expression))
        for o in opinions
    ]
    return Labels(
        sorted({aspect for aspect, _ in located if aspect}),
        sorted({expression for _, expression in located if expression}),
        sorted({(aspect, expression) for aspect, expression in located if aspect and expression}),
    )


def batches[Input: HasPieces](inputs: Sequence[Input]) -> Iterator[list[Input]]:
    """The distinct inputs, in batches of like length."""
    batch: list[Input] = []
    for features in sorted(dict.fromkeys(inputs), key=lambda each: len(each.pieces.ids)):
        if batch and (len(batch) + 1) * len(features.pieces.ids) > BATCH_PIECES:
            yield batch
            batch = []
        batch.append(features)
    if batch:
        yield batch

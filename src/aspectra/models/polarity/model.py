"""A classifier's files, training examples and answers, whatever its network."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

import torch
from torch import Tensor
from torch.nn import functional as F

from aspectra.errors import AspectraError
from aspectra.models.base import Model, Schedule
from aspectra.models.polarity.questions import Reading
from aspectra.nn.encoders import ContextualEncoder, Encoder, pretrained_encoder, restored_encoder
from aspectra.nn.vectors import DEFAULT_VECTORS
from aspectra.records import POLARITIES, Opinion, Polarity, Result
from aspectra.runtime.folder import Settings, reading

VOCABULARY = "vocabulary.json"
BATCH_WORDS = 4096
"""In inference, a batch holds about this many words, counting a sentence once for each aspect."""

Vocabulary = dict[str, list[str]]
"""The words, tags and so on of the training data, by kind."""


class PolarityConfig(Settings):
    encoder: str = DEFAULT_VECTORS
    """A GloVe-format file or a spaCy pipeline for static vectors, or a Hugging Face encoder."""
    polarities: tuple[Polarity, ...] = POLARITIES


class PolarityModel[Config: PolarityConfig](Model[Config, Reading]):
    """It is its own predictor: see `classify` and `covers`."""

    task = "polarity"
    aspects_per_example: ClassVar[int] = 1

    def __init__(self, config: Config, encoder: Encoder, vocabulary: Vocabulary) -> None:
        super().__init__(config)
        self.encoder = encoder
        self.vocabulary = vocabulary

    @classmethod
    @abstractmethod
    def read(cls, config: Config, records: Sequence[Result]) -> list[Reading]:
        """What the records ask that this configuration can answer."""

    @classmethod
    @abstractmethod
    def collect(cls, train: Sequence[Reading]) -> Vocabulary: ...

    def prepare(self, train: Sequence[Reading]) -> None:
        """Set any weights or buffers that start from the training data."""

    @abstractmethod
    def forward(self, batch: Sequence[Reading]) -> Tensor:
        """The logits of every question in turn, [questions, polarities]."""

    @abstractmethod
    def static_schedule(self) -> Schedule:
        """The recipe for static vectors."""

    @classmethod
    def create(cls, config: Config, train: Sequence[Result]) -> Self:
        readings = cls.read(config, _labelled(train, config.polarities))
        if not readings:
            raise AspectraError(
                f"A {cls.family} model learns from aspects that have a polarity, and the training "
                "data marks none in its texts. Label some; for categories alone, use gcae."
            )
        model = cls(config, pretrained_encoder(config.encoder), cls.collect(readings))
        with torch.no_grad():
            model.prepare(readings)
        return model

    @classmethod
    def restore(cls, config: Config, folder: Path) -> Self:
        encoder = restored_encoder(folder)
        with reading(folder / VOCABULARY) as path:
            return cls(config, encoder, json.loads(path.read_bytes()))

    def save_assets(self, folder: Path) -> None:
        self.encoder.save_assets(folder)
        (folder / VOCABULARY).write_text(json.dumps(self.vocabulary), encoding="utf-8")

    def schedule(self) -> Schedule:
        if isinstance(self.encoder, ContextualEncoder):
            rate = 1e-4 if self.encoder.size < 768 else 3e-5
            return Schedule(epochs=6, learning_rate=5e-4, encoder_learning_rate=rate)
        return self.static_schedule()

    def examples(self, records: Sequence[Result]) -> list[Reading]:
        readings = self.read(self.config, _labelled(records, self.config.polarities))
        return [part for whole in readings for part in whole.split(self.aspects_per_example)]

    def length(self, example: Reading) -> int:
        return len(example.words)

    def loss(self, batch: Sequence[Reading]) -> Tensor:
        wanted = [question.opinion.polarity for each in batch for question in each.questions]
        labels = self.tensor([self.config.polarities.index(polarity) for polarity in wanted])
        return F.cross_entropy(self(batch), labels)

    def predictor(self) -> Self:
        return self

    @torch.inference_mode()
    def classify(self, records: Sequence[Result]) -> list[list[Opinion]]:
        """An opinion that the model cannot be asked, such as an unknown category, gets None."""
        judged = [[replace(o, polarity=None) for o in record.opinions] for record in records]
        for batch in self._batches(self.read(self.config, records)):
            confidences, labels = (each.tolist() for each in self(batch).softmax(1).max(1))
            questions = (question for each in batch for question in each.questions)
            for question, confidence, label in zip(questions, confidences, labels, strict=True):
                judged[question.record][question.position] = replace(
                    question.opinion,
                    polarity=self.config.polarities[label],
                    confidence=round(confidence, 3),
                )
        return judged

    def covers(self, opinion: Opinion) -> bool:
        return opinion.aspect is not None and opinion.polarity in self.config.polarities

    def _batches(self, readings: Sequence[Reading]) -> Iterator[list[Reading]]:
        batch: list[Reading] = []
        asked = 0
        for whole in sorted(readings, key=self.length):
            room = max(BATCH_WORDS // len(whole.words), 1)
            for part in whole.split(min(room, self.aspects_per_example)):
                if batch and asked + len(part.questions) > room:
                    yield batch
                    batch, asked = [], 0
                batch.append(part)
                asked += len(part.questions)
        if batch:
            yield batch


def _labelled(records: Sequence[Result], polarities: Sequence[Polarity]) -> list[Result]:
    return [
        replace(record, opinions=[o for o in record.opinions if o.polarity in polarities])
        for record in records
    ]

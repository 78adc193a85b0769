"""What a model can do. Every family offers one or both of these."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from aspectra.records import Opinion, Result


@runtime_checkable
class Extractor(Protocol):
    def extract(self, records: Sequence[Result]) -> list[list[Opinion]]:
        """The opinions in each record's text, in reading order. Its own opinions are ignored."""


@runtime_checkable
class Classifier(Protocol):
    def classify(self, records: Sequence[Result]) -> list[list[Opinion]]:
        """Each record's opinions, one for one, with a predicted polarity and its confidence."""

    def covers(self, opinion: Opinion) -> bool:
        """Whether the model knows this labelled opinion's kind of aspect, and its polarity."""


Predictor = Extractor | Classifier

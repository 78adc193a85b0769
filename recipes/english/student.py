"""A span model that learns from the teacher's probabilities, beside labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from aspectra.models.span import SpanModel
from aspectra.models.span.examples import SpanExample
from aspectra.records import Result
from aspectra.text import split_sentences
from aspectra.text.pieces import stack

WITHOUT_PAIRS = ("semeval", "mams")
"""Conventions without expressions, in which the teacher knows only the polarity of given spans."""
TEMPERATURE = 2.0
_FORCED = 0.05
"""A span that the teacher finds this likely is paired, whatever the student thinks of it."""

Table = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Lesson(SpanExample):
    """A sentence without labels, and the teacher's rows as `lessons` describes them."""

    taught_pairs: Table | None
    taught_given: Table


class Student(SpanModel):
    def examples(self, records: Sequence[Result]) -> list[SpanExample]:
        labelled = super().examples([record for record in records if "pairs" not in record.meta])
        return labelled + [self._lesson(record) for record in records if "pairs" in record.meta]

    def _lesson(self, record: Result) -> Lesson:
        pieces = self.pieces.encode(split_sentences(record.text)[0].words)
        convention = list(self.config.conventions).index(record.convention or "")
        pairs = np.array(record.meta["pairs"], np.float32).reshape(-1, 8)
        given = np.array(record.meta["given"], np.float32).reshape(-1, 5)
        known = None if record.convention in WITHOUT_PAIRS else pairs
        return Lesson(pieces, convention, None, None, None, [], known, given)

    def loss(self, batch: Sequence[SpanExample]) -> Tensor:
        lessons = [example for example in batch if isinstance(example, Lesson)]
        labelled = [example for example in batch if not isinstance(example, Lesson)]
        total = self.tensor(0.0)
        if lessons:
            self.eval()  # a lesson comes too seldom to be learned by heart, so it needs no dropout
            total = total + self._imitation_loss(lessons)
            self.train()
        if labelled:
            total = total + len(labelled) * super().loss(labelled)
        return total / len(batch)

    def _imitation_loss(self, batch: Sequence[Lesson]) -> Tensor:
        pieces, widths = stack([lesson.pieces for lesson in batch]), self.config.max_span_words
        spans = np.zeros((len(batch), 2, pieces.first.shape[1] * widths), np.float32)
        for row, lesson in enumerate(batch):
            if lesson.taught_pairs is not None:
                _mark_spans(spans[row], lesson.taught_pairs, widths)
        wanted = self.tensor(spans)
        given = self._rows([lesson.taught_given for lesson in batch], 5)
        taught = self._rows([lesson.taught_pairs for lesson in batch], 8)
        logits = self.network(
            *map(self.tensor, (pieces.ids, pieces.first, pieces.last)),
            self.tensor([lesson.convention for lesson in batch]),
            given[:, :3].long(),
            self.tensor(pieces.lengths),
            wanted > _FORCED,
        )
        pairs = logits.pairs
        covered = self.tensor([lesson.taught_pairs is not None for lesson in batch]).float()
        own, same = (pairs.bounds[:, None] == taught[:, :5].long()).all(2).nonzero().unbind(1)
        links = pairs.link.new_zeros(len(pairs.link)).index_put((own,), taught[same, 5])
        binary = F.binary_cross_entropy_with_logits
        return (
            binary(logits.spans, wanted, covered[:, None, None], reduction="sum")
            + binary(pairs.link, links, covered[pairs.bounds[:, 0]], reduction="sum")
            + _softened(pairs.polarity[own], taught[same, 6:]) @ taught[same, 5]
            + _softened(logits.given, given[:, 3:]).sum()
        )

    def _rows(self, tables: Sequence[Table | None], columns: int) -> Tensor:
        """The rows of all tables, each after the number of its table."""
        numbered = [np.insert(t, 0, row, axis=1) for row, t in enumerate(tables) if t is not None]
        return self.tensor(np.concatenate([np.zeros((0, columns + 1), np.float32), *numbered]))


def _mark_spans(spans: Table, pairs: Table, widths: int) -> None:
    """Set each span's chance from its pairs: that of its likeliest opinion, in any wording."""
    bounds = pairs[:, :4].astype(int).reshape(-1, 2, 2)  # [pairs, role, first and last]
    for role in 0, 1:
        first, last = bounds[:, role].T
        start, end = bounds[:, 1 - role].T
        cells = first * widths + last - first
        reworded = (cells[:, None] == cells) & (start[:, None] <= end) & (start <= end[:, None])
        np.maximum.at(spans[role], cells, (reworded @ pairs[:, 4]).clip(max=1))


def _softened(logits: Tensor, chances: Tensor) -> Tensor:
    """Each row's divergence from the teacher, both at the temperature (Hinton et al. 2015)."""
    wanted = F.normalize((chances + 5e-5) ** (1 / TEMPERATURE), p=1, dim=1)
    found = (logits / TEMPERATURE).log_softmax(1)
    return F.kl_div(found, wanted, reduction="none").sum(1) * TEMPERATURE**2

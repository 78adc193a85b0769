"""A span model that learns from the teacher's probabilities, beside labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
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
    """A sentence without labels, and the teachers' rows as `lessons` describes them."""

    taught_pairs: Table | None
    """With two more columns: the chance of the pair's aspect, and of its expression."""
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
        known = None if record.convention in WITHOUT_PAIRS else _with_span_chances(pairs)
        return Lesson(pieces, convention, None, None, None, [], known, given)

    def length(self, example: SpanExample) -> int:
        """Lessons sort apart from labels, since a batch of both takes two passes."""
        return super().length(example) + 1_000 * isinstance(example, Lesson)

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
        given = self._rows([lesson.taught_given for lesson in batch], 5)
        taught = self._rows([lesson.taught_pairs for lesson in batch], 10)
        bounds, link, polarity = taught[:, :5].long(), taught[:, 5], taught[:, 6:9]
        cells = pieces.first.shape[1] * widths
        roles = 2 * bounds[:, :1] + torch.arange(2, device=self.device)
        places = roles * cells + bounds[:, 1::2] * (widths - 1) + bounds[:, 2::2]  # [taught, role]
        wanted = taught.new_zeros(len(batch) * 2 * cells)
        wanted = wanted.scatter_reduce(0, places.flatten(), taught[:, 9:].flatten(), "amax")
        wanted = wanted.view(len(batch), 2, cells)
        logits = self.network(
            *map(self.tensor, (pieces.ids, pieces.first, pieces.last)),
            self.tensor([lesson.convention for lesson in batch]),
            given[:, :3].long(),
            self.tensor(pieces.lengths),
            wanted > _FORCED,
        )
        pairs = logits.pairs
        covered = self.tensor([lesson.taught_pairs is not None for lesson in batch]).float()
        own, same = (_number(pairs.bounds)[:, None] == _number(bounds)).nonzero().unbind(1)
        links = pairs.link.new_zeros(len(pairs.link)).index_put((own,), link[same])
        binary = F.binary_cross_entropy_with_logits
        return (
            binary(logits.spans, wanted, covered[:, None, None], reduction="sum")
            + binary(pairs.link, links, covered[pairs.bounds[:, 0]], reduction="sum")
            + _softened(pairs.polarity[own], polarity[same]) @ link[same]
            + _softened(logits.given, given[:, 3:]).sum()
        )

    def _rows(self, tables: Sequence[Table | None], columns: int) -> Tensor:
        """The rows of all tables, each after the number of its table."""
        empty = np.zeros((0, columns), np.float32)
        full = [empty if table is None else table for table in tables]
        numbers = np.arange(len(full)).repeat([len(table) for table in full])
        return self.tensor(np.insert(np.concatenate(full), 0, numbers, axis=1))


def _number(bounds: Tensor) -> Tensor:
    """Each row of [sentence, four bounds] as one integer, so that rows compare at once."""
    return (bounds << torch.arange(32, -1, -8, device=bounds.device)).sum(1)


def _with_span_chances(pairs: Table) -> Table:
    """A span is as likely as its opinion, summed over the wordings of the other span."""
    chances = []
    bounds = pairs[:, :4].astype(int).reshape(-1, 2, 2)  # [pairs, role, first and last]
    for role in 0, 1:
        first, last = bounds[:, role].T
        start, end = bounds[:, 1 - role].T
        same = (first[:, None] == first) & (last[:, None] == last)
        reworded = same & (start[:, None] <= end) & (start <= end[:, None])
        chances.append((reworded @ pairs[:, 4]).clip(max=1))
    return np.column_stack([pairs, *chances])


def _softened(logits: Tensor, chances: Tensor) -> Tensor:
    """Each row's divergence from the teacher, both at the temperature (Hinton et al. 2015)."""
    wanted = F.normalize((chances + 5e-5) ** (1 / TEMPERATURE), p=1, dim=1)
    found = (logits / TEMPERATURE).log_softmax(1)
    return F.kl_div(found, wanted, reduction="none").sum(1) * TEMPERATURE**2

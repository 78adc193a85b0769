"""Words in, vectors out: static vectors and Hugging Face encoders behind one face."""

from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.nn.syntax import Words
from aspectra.nn.transformer import ARCHITECTURE, Transformer, word_states
from aspectra.nn.vectors import VectorTable, find_vectors, folded
from aspectra.text.pieces import Pieces, stack
from aspectra.text.sentences import MAX_WORDS

_SECOND_PIECES = 24
"""Kept of a second segment, so that it fits in 512 positions after the longest sentence."""


class Encoded(NamedTuple):
    """Sentences as indices into their vectors, so that a repeated word is worked on only once."""

    rows: Tensor  # [rows, size]; row 0 is zeros, for padding
    ids: Tensor  # [batch, words]
    summary: Tensor | None = None  # [batch, size]: a transformer's start token

    @property
    def states(self) -> Tensor:
        """[batch, words, size]"""
        return F.embedding(self.ids, self.rows)


def padded(rows: Sequence[Sequence[int]], device: torch.device, fill: int = 0) -> Tensor:
    """Lists of unlike length as one tensor, [rows, longest]."""
    lengths = np.array([len(row) for row in rows])
    table = np.full((len(rows), lengths.max()), fill, np.int64)
    table[np.arange(table.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return torch.from_numpy(table).to(device)


def distinct(sentences: Sequence[Words], device: torch.device) -> tuple[list[str], Tensor]:
    """The different folded words, and each word's place among them from 1, [batch, words]."""
    places: dict[str, int] = {}
    ids = [[places.setdefault(folded(w), len(places) + 1) for w in words] for words in sentences]
    return list(places), padded(ids, device)


def with_padding_row(vectors: Tensor) -> Tensor:
    return F.pad(vectors, (0, 0, 1, 0))


class StaticEncoder(nn.Module):
    """Pretrained vectors. Those of the `tuned` words are trained, and all others stay frozen."""

    def __init__(self, table: VectorTable, tuned: Sequence[str] = ()) -> None:
        super().__init__()
        self.table, self.size = table, table.size
        self.anchor = nn.Buffer(torch.empty(0), persistent=False)  # follows the model's device
        self.tuned = {word: row for row, word in enumerate(tuned)}
        if tuned:
            start = table(tuned)
            start[~start.any(1)] = torch.empty_like(start[~start.any(1)]).uniform_(-0.25, 0.25)
            self.weight = nn.Parameter(start)
            checks: Any = torch.sparse.check_sparse_tensor_invariants
            if not checks.is_enabled():  # Adagrad warns unless this default is stated
                checks.disable()

    def vectors(self, words: Sequence[str]) -> Tensor:
        """Folded words out of context, [words, size]."""
        pretrained = self.table(words).to(self.anchor.device)
        if not self.tuned:
            return pretrained
        rows = torch.tensor([self.tuned.get(word, -1) for word in words], device=self.anchor.device)
        # A sparse gradient lets the optimiser touch only the rows of the batch.
        trained = F.embedding(rows.clamp(min=0), self.weight, sparse=True)
        return torch.where(rows[:, None] >= 0, trained, pretrained)

    def forward(self, sentences: Sequence[Words]) -> Encoded:
        words, ids = distinct(sentences, self.anchor.device)
        return Encoded(with_padding_row(self.vectors(words)), ids)

    def save_assets(self, folder: Path) -> None:
        self.table.save(folder)


class ContextualEncoder(nn.Module):
    """A fine-tuned transformer with one state for each word, on texts of any length."""

    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer, self.size = transformer, transformer.size
        if pooler := getattr(transformer.model, "pooler", None):
            pooler.requires_grad_(False)

    def _tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self.transformer.model.device)

    def vectors(self, words: Sequence[str]) -> Tensor:
        """Words out of context: the mean input embedding of their pieces, [words, size]."""
        pieces = [self.transformer.pieces.word(word) for word in words]
        ids = self._tensor(np.fromiter(chain.from_iterable(pieces), np.int64))
        starts = self._tensor([*accumulate(map(len, pieces), initial=0)])
        table = self.transformer.model.get_input_embeddings().weight
        return F.embedding_bag(ids, table, starts, mode="mean", include_last_offset=True)

    def forward(self, sentences: Sequence[Words], seconds: Sequence[Words] = ()) -> Encoded:
        """Each sentence is read with its second segment, if given. Repeats are encoded once."""
        parts: dict[tuple[Words, Words], int] = {}
        owned = [
            [
                parts.setdefault((words[start : start + MAX_WORDS], second), len(parts))
                for start in range(0, len(words), MAX_WORDS)
            ]
            for words, second in zip(sentences, seconds or [()] * len(sentences), strict=True)
        ]
        pieces = [self._pieces(*part) for part in parts]
        batch = stack(pieces)
        ids, ends = self._tensor(batch.ids), self._tensor([bounds[-1] for _, bounds in pieces])
        segments = (torch.arange(ids.shape[1], device=ids.device) > ends[:, None]).long()
        states = self.transformer(ids, self._tensor(batch.lengths), segments=segments)
        words = word_states(states, self._tensor(batch.first), self._tensor(batch.last))
        width = words.shape[1]  # word 0 of each part is its start token
        rows = [range(i * width + 2, i * width + 2 + len(w)) for i, (w, _) in enumerate(parts)]
        return Encoded(
            with_padding_row(words.flatten(0, 1)),
            padded([[row for part in own for row in rows[part]] for own in owned], ids.device),
            words[[own[0] for own in owned], 0],
        )

    def _pieces(self, words: Words, second: Words) -> Pieces:
        encoder = self.transformer.pieces
        ids, bounds = encoder.encode(words)
        if second:
            ids += (*encoder.encode(second).ids[1:-1][:_SECOND_PIECES], encoder.end)
        return Pieces(ids, bounds)

    def save_assets(self, folder: Path) -> None:
        self.transformer.save_assets(folder)


Encoder = StaticEncoder | ContextualEncoder


def pretrained_encoder(name: str) -> Encoder:
    """From a GloVe-format file, a spaCy pipeline, a model folder's vectors, or Hugging Face."""
    table = find_vectors(name)
    return StaticEncoder(table) if table else ContextualEncoder(Transformer.pretrained(name))


def restored_encoder(folder: Path) -> Encoder:
    if (folder / ARCHITECTURE).exists():
        return ContextualEncoder(Transformer.restore(folder))
    return StaticEncoder(VectorTable.restore(folder))

"""RGAT's two contextual encoders. Each gives word states, input embeddings and a summary."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.polarity import Reading
from aspectra.models.polarity.trees import MAX_OFFSET, Trees, parses
from aspectra.nn.dropout import Dropout
from aspectra.nn.encoders import Encoder, distinct, padded, with_padding_row
from aspectra.nn.layers import BiLSTM


class Context(NamedTuple):
    states: Tensor  # [batch, words, size]
    inputs: Tensor  # [batch, words, input size]: what the parallel wiring's graph encoder reads
    summary: Tensor | None = None  # [batch, encoder size]


class LSTMContext(nn.Module):
    """A BiLSTM over word vectors, tags and positions."""

    def __init__(
        self, word_size: int, size: int, tags: Sequence[str], feature_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.input_size = word_size + 2 * feature_size
        self.tag_ids = {tag: i for i, tag in enumerate(tags, 1)}
        self.tags = nn.Embedding(len(tags) + 1, feature_size, padding_idx=0)
        self.positions = nn.Embedding(2 * MAX_OFFSET + 1, feature_size)
        self.input_dropout = Dropout(dropout)
        self.lstm = BiLSTM(self.input_size, size // 2)
        self.dropout = Dropout(0.1)

    def forward(self, encoder: Encoder, batch: Sequence[Reading], trees: Trees) -> Context:
        tags = [[self.tag_ids.get(tag, 0) for tag in parse.tags] for parse in parses(batch)]
        parts = [
            encoder([reading.words for reading in batch]).states,
            self.tags(padded(tags, trees.mask.device)),
            self.positions(trees.offsets + MAX_OFFSET),
        ]
        inputs = self.input_dropout(torch.cat(parts, 2))
        return Context(self.dropout(self.lstm(inputs, trees.mask)), inputs)


class TransformerContext(nn.Module):
    """A transformer over "[CLS] sentence [SEP] target [SEP]", with a fresh pooler."""

    def __init__(self, word_size: int, size: int) -> None:
        super().__init__()
        self.input_size = word_size
        self.dropout = Dropout(0.1)
        self.projection = nn.Linear(word_size, size)
        self.pooler = nn.Linear(word_size, word_size)
        nn.init.xavier_normal_(self.pooler.weight)

    def forward(self, encoder: Encoder, batch: Sequence[Reading], trees: Trees) -> Context:
        sentences = [reading.words for reading in batch]
        text = encoder(sentences, [reading.term(reading.questions[0]) for reading in batch])
        words, ids = distinct(sentences, trees.mask.device)
        return Context(
            self.projection(self.dropout(text.states)),
            F.embedding(ids, with_padding_row(encoder.vectors(words))),
            self.pooler(text.summary).tanh(),
        )

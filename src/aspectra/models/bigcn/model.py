"""The bi-level interactive graph convolution network, as published."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.base import Schedule
from aspectra.models.bigcn.graphs import LEXICAL_TYPES, STOP_WORDS, SYNTACTIC_TYPES, syntactic_type
from aspectra.models.bigcn.layers import Activation, CorpusGCN, Edges, HierAgg
from aspectra.models.polarity import Reading, Vocabulary
from aspectra.models.polarity.trees import MAX_OFFSET, TreeConfig, TreeModel
from aspectra.nn.dropout import Dropout
from aspectra.nn.encoders import Encoder, distinct, with_padding_row
from aspectra.nn.layers import BiLSTM, segment_mean, segment_sum
from aspectra.nn.vectors import folded


class BiGCNConfig(TreeConfig):
    graphs: Literal["both", "lexical", "syntactic"] = "both"
    """The paper's M1 and M3 have only the lexical graph, and M2 and M4 only the syntactic one."""
    typed: bool = True
    """M3 and M4 merge a graph's types into one."""
    layers: PositiveInt = 2
    activation: Activation = "unit"
    """After a bi-level GCN. Under the paper's `relu`, states grow with each cross network until
    the attention is one-hot and learns slowly. `unit` scales them to length 1 after it, and the
    authors' code takes a `softmax` over features."""
    corpus_layers: PositiveInt = 1
    """Of the GCN over the whole vocabulary. Each after the first costs a pass over all of it."""
    hidden_size: int = Field(default=300, gt=0, multiple_of=2)
    position_size: PositiveInt = 30
    dropout: float = 0.3


class Trace(NamedTuple):
    logits: Tensor  # [batch, polarities]
    attention: Tensor  # [batch, words]
    lexical: Tensor  # [batch, words, words]: edge types from 1
    syntactic: Tensor


class BiGCN(TreeModel[BiGCNConfig]):
    family = "bigcn"
    config_type = BiGCNConfig

    def __init__(self, config: BiGCNConfig, encoder: Encoder, vocabulary: Vocabulary) -> None:
        super().__init__(config, encoder, vocabulary)
        size = config.hidden_size
        self.used = config.graphs != "syntactic", config.graphs != "lexical"
        counts = (len(LEXICAL_TYPES), len(SYNTACTIC_TYPES)) if config.typed else (1, 1)
        types = [count * used for count, used in zip(counts, self.used, strict=True)]
        self.corpus = CorpusGCN(vocabulary["words"], encoder.size, size, config.corpus_layers)
        self.positions = nn.Embedding(MAX_OFFSET + 1, config.position_size)
        self.lstm = BiLSTM(encoder.size + config.position_size, size // 2)
        self.dropout = Dropout(config.dropout)
        self.layers = nn.ModuleList(
            HierAgg(size, types, config.activation) for _ in range(config.layers)
        )
        self.gate = nn.Linear(2 * size, 2 * size)
        self.query = nn.Linear(2 * size, size)
        self.output = nn.Linear(size, len(config.polarities))
        for part in self.corpus, self.positions, self.lstm, self.gate, self.query, self.output:
            for matrix in (p for p in part.parameters() if p.ndim == 2):
                nn.init.xavier_uniform_(matrix)

    def forward(self, batch: Sequence[Reading]) -> Tensor:
        return self.trace(batch).logits

    def trace(self, batch: Sequence[Reading]) -> Trace:
        sentences = [reading.words for reading in batch]
        trees = self.trees(batch, syntactic_type)

        words, ids = distinct(sentences, self.device)
        nodes = self.corpus.graph.find(words)
        table = self.corpus(nodes, self.encoder.vectors(words).detach())
        x = self.dropout(F.embedding(ids, with_padding_row(table)))  # [batch, words, hidden]
        lexical = self.corpus.graph.types(F.pad(nodes, (1, 0))[ids])

        inputs = [self.encoder(sentences).states, self.positions(trees.offsets.abs())]
        y = self.lstm(self.dropout(torch.cat(inputs, 2)), trees.mask)  # [batch, words, hidden]

        h = first = torch.cat([x, y], 2).flatten(0, 1)
        layer_edges = self._edges((lexical, trees.arcs), trees.aspect)
        for layer, edges in zip(self.layers, layer_edges, strict=True):
            h = layer(first, h, edges)

        # The mask keeps only the aspect's words, so only they are gated.
        inside = trees.aspect.flatten().nonzero()[:, 0]
        h, owners = h.index_select(0, inside), inside // ids.shape[1]  # [aspect words, 2 hidden]
        gated = h * torch.tanh(h + self.gate(segment_mean(h, owners, len(batch)))[owners])
        query = segment_sum(self.query(gated), owners, len(batch))  # [batch, hidden]
        scores = (y * query[:, None]).sum(2).masked_fill(~trees.mask, -torch.inf)
        attention = scores.softmax(1)
        logits = self.output((attention[..., None] * y).sum(1))
        return Trace(logits, attention, lexical, trees.arcs)

    def _edges(self, graphs: Sequence[Tensor], needed: Tensor) -> list[list[Edges | None]]:
        """Each layer's edges, without those too far from the aspect to change its states."""
        layers = []
        for _ in self.layers:
            edges: list[Edges | None] = []
            targets = needed[..., None]
            for types, used in zip(graphs, self.used, strict=True):
                kept = (types if self.config.typed else types.sign()) * targets * used
                edges.append(Edges.of(kept) if used else None)
                needed = needed | kept.bool().any(1)
            layers.append(edges)
        return layers[::-1]

    @classmethod
    def collect(cls, train: Sequence[Reading]) -> Vocabulary:
        words = {folded(word) for reading in train for word in reading.words}
        return {"words": sorted(words - STOP_WORDS)}

    def prepare(self, train: Sequence[Reading]) -> None:
        graph = self.corpus.graph
        graph.count([reading.words for reading in train for _ in reading.questions])
        vectors = with_padding_row(self.encoder.vectors(self.vocabulary["words"]))
        self.corpus.mixed.copy_(graph.normalised() @ vectors)

    def static_schedule(self) -> Schedule:
        return Schedule(
            epochs=100,
            patience=10,
            averaging=2,
            batch_size=32,
            optimizer="adam",
            learning_rate=1e-3,
            weight_decay=1e-5,
            warmup=None,
            clip=None,
        )

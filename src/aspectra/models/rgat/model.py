"""The relational graph attention network, on a BiLSTM or a transformer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import torch
from pydantic import Field, PositiveInt, model_validator
from torch import Tensor, nn

from aspectra.models.base import Schedule
from aspectra.models.polarity import Reading, Vocabulary
from aspectra.models.polarity.trees import TreeConfig, TreeModel, Trees, parses
from aspectra.models.rgat.context import Context, LSTMContext, TransformerContext
from aspectra.models.rgat.layers import GatedFusion, Neighbourhood, RGATLayer
from aspectra.nn.encoders import Encoder, StaticEncoder
from aspectra.nn.layers import segment_mean

UNKNOWN, SELF = 1, 2
"""Edge labels. 0 is no edge, and the relations of the training data follow."""


class RGATConfig(TreeConfig):
    attention: Literal["rgat", "gat", "transformer"] = "rgat"
    """`gat` drops the labels, and `transformer` the tree as well."""
    wiring: Literal["stacked", "parallel"] = "stacked"
    """The graph encoder reads the contextual one's states, as in the authors' code, or the
    projected input embeddings, as in the paper."""
    fusion: bool = True
    """Without it, only the graph encoder's vector is classified."""
    layers: PositiveInt | None = None
    """By default 4 on a BiLSTM and 2 on a transformer."""
    heads: PositiveInt = 5
    hidden_size: int = Field(default=100, gt=0, multiple_of=2)
    relation_size: PositiveInt = 30
    feature_size: PositiveInt = 30
    """Of the BiLSTM's tag and position embeddings."""
    input_dropout: float = 0.7
    """On the BiLSTM's input."""
    attention_dropout: float = 0.0

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.hidden_size % self.heads:
            raise ValueError(f"hidden_size {self.hidden_size} is no multiple of {self.heads} heads")
        if self.wiring == "parallel" and not self.fusion:
            raise ValueError("parallel wiring needs fusion, or the contextual encoder goes unused")
        return self


class Trace(NamedTuple):
    logits: Tensor  # [batch, polarities]
    graph: Neighbourhood
    attention: list[Tensor]  # for each layer, [its edges, heads]


class RGAT(TreeModel[RGATConfig]):
    family = "rgat"
    config_type = RGATConfig

    def __init__(self, config: RGATConfig, encoder: Encoder, vocabulary: Vocabulary) -> None:
        super().__init__(config, encoder, vocabulary)
        size, static = config.hidden_size, isinstance(encoder, StaticEncoder)
        self.labels = {name: i for i, name in enumerate(vocabulary["relations"], SELF + 1)}
        self.context: LSTMContext | TransformerContext
        if static:
            features = vocabulary["tags"], config.feature_size, config.input_dropout
            self.context = LSTMContext(encoder.size, size, *features)
        else:
            self.context = TransformerContext(encoder.size, size)
        if config.wiring == "parallel":
            self.projection = nn.Linear(self.context.input_size, size)

        relation_size = config.relation_size if config.attention == "rgat" else None
        self.relations = None
        if relation_size:
            self.relations = nn.Parameter(torch.randn(len(self.labels) + SELF + 1, relation_size))
            self.relations.data[UNKNOWN] = 0
        inner_size = size if static else encoder.size
        self.layers = nn.ModuleList(
            RGATLayer(size, config.heads, inner_size, relation_size, config.attention_dropout)
            for _ in range(config.layers or (4 if static else 2))
        )
        self.norm = nn.LayerNorm(size, eps=1e-6)

        width = size // 2 if static else size
        self.graph_out = nn.Linear(size, width) if static else nn.Identity()
        if config.fusion:
            self.context_out = _forward_half(size) if static else nn.Identity()
            self.fusion = GatedFusion(width)
        self.dropout = nn.Dropout(0 if static else 0.1)
        self.output = nn.Linear(width if static else width + encoder.size, len(config.polarities))

    def forward(self, batch: Sequence[Reading]) -> Tensor:
        return self.trace(batch).logits

    def trace(self, batch: Sequence[Reading]) -> Trace:
        trees = self.trees(batch, lambda relation: self.labels.get(relation, UNKNOWN))
        context: Context = self.context(self.encoder, batch, trees)
        graph = Neighbourhood.of(self.edge_labels(trees), trees.aspect, len(self.layers))

        stacked = self.config.wiring == "stacked"
        h = (context.states if stacked else context.inputs).flatten(0, 1)
        h = h.index_select(0, graph.words)  # [nodes, size]
        if not stacked:
            h = self.projection(h)
        attention = []
        for depth, layer in enumerate(self.layers):
            h, weights = layer(h, graph, depth, self.relations)
            attention.append(weights)

        target = graph.words[: len(h)]  # only the targets' words are left
        owners = target // trees.mask.shape[1]
        features = self.graph_out(segment_mean(self.norm(h), owners, len(batch)))
        if self.config.fusion:
            own = context.states.flatten(0, 1).index_select(0, target)
            features = self.fusion(
                features, self.context_out(segment_mean(own, owners, len(batch)))
            )
        if context.summary is not None:
            features = torch.cat([features, context.summary], 1)
        return Trace(self.output(self.dropout(features)), graph, attention)

    def edge_labels(self, trees: Trees) -> Tensor:
        """Arcs keep their label; self-loops and other pairs within the target are SELF."""
        group = trees.mask if self.config.attention == "transformer" else trees.aspect
        together = (group[:, :, None] & group[:, None]) | trees.mask.diag_embed()
        return torch.where(trees.arcs > 0, trees.arcs, SELF * together)

    @classmethod
    def collect(cls, train: Sequence[Reading]) -> Vocabulary:
        return {
            "tags": sorted({tag for parse in parses(train) for tag in parse.tags}),
            "relations": sorted({name for parse in parses(train) for name in parse.relations}),
        }

    def static_schedule(self) -> Schedule:
        return Schedule(
            epochs=60,
            patience=20,
            averaging=2,
            batch_size=32,
            optimizer="adamax",
            learning_rate=0.01,
            weight_decay=0,
            warmup=None,
            clip=None,
        )


def _forward_half(size: int) -> nn.Linear:
    """A map that starts by copying the forward half of a BiLSTM's state."""
    linear = nn.Linear(size, size // 2)
    nn.init.eye_(linear.weight)
    nn.init.zeros_(linear.bias)
    return linear

"""Relational graph attention, over the edges that can still reach the target."""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from aspectra.nn.layers import segment_sum


class Neighbourhood(NamedTuple):
    """The words within L hops of each target, and the edges that they attend along.

    Only the target's states are pooled, so layer l matters only within L - l hops of it. Words are
    ordered by their hops and edges by their word, so each layer works on a prefix of both.
    """

    words: Tensor  # [nodes]: places in the flattened batch, the targets' own words first
    queries: Tensor  # [edges]: node i
    keys: Tensor  # [edges]: node j, in N(i)
    labels: Tensor  # [edges]
    sizes: list[tuple[int, int]]
    """The number of nodes that each layer updates, and of their edges."""

    @classmethod
    def of(cls, labels: Tensor, target: Tensor, layers: int) -> Self:
        """`labels` [batch, words, words] is 0 for no edge, and `target` [batch, words] a mask."""
        linked, reached = labels > 0, target
        hops = (~reached).long()
        for _ in range(layers):
            reached = (linked & reached[..., None]).any(1)  # self-loops keep what was reached
            hops += ~reached
        hops, order = hops.flatten().sort(stable=True)
        node = order.argsort()
        *updated, read = hops.bincount(minlength=layers + 1).cumsum(0)[: layers + 1].tolist()
        rows = labels.flatten(0, 1)[order[: updated[-1]]]  # [nodes, words]
        queries, columns = rows.nonzero().unbind(1)
        width = labels.shape[1]
        keys = node[order[queries] // width * width + columns]
        edges = torch.searchsorted(queries.contiguous(), queries.new_tensor(updated)).tolist()
        sizes = [*zip(updated, edges, strict=True)][::-1]
        return cls(order[:read], queries, keys, rows[queries, columns], sizes)


class RGATLayer(nn.Module):
    """Node- and relation-aware attention, then the point-wise convolution transformation."""

    def __init__(
        self, size: int, heads: int, inner_size: int, relation_size: int | None, dropout: float
    ) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(size, eps=1e-6)
        self.query = nn.Linear(size, size)
        self.key_value = nn.Linear(size, 2 * size)
        if relation_size:
            self.relation = nn.Linear(relation_size, 2 * size // heads)  # a and c, for all heads
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(size, size)
        self.pct = nn.Sequential(
            nn.LayerNorm(size, eps=1e-6),
            nn.Linear(size, inner_size),
            nn.ReLU(),
            nn.Linear(inner_size, size),
        )

    def forward(
        self, states: Tensor, graph: Neighbourhood, depth: int, relations: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The new states of the nodes that still matter, and the attention [edges, heads]."""
        nodes, edges = graph.sizes[depth]
        i, j, labels = graph.queries[:edges], graph.keys[:edges], graph.labels[:edges]
        u = self.norm(states)
        q = self.query(u[:nodes]).view(nodes, self.heads, -1)
        kv = self.key_value(u).index_select(0, j).view(edges, 2, self.heads, -1)
        if relations is not None:  # the label table is projected, not each edge
            kv = kv + self.relation(relations).index_select(0, labels).view(edges, 2, 1, -1)
        k, v = kv.unbind(1)  # k_j + a_ij and v_j + c_ij: [edges, heads, head]
        scores = (q.index_select(0, i) * k).sum(2) * q.shape[2] ** -0.5
        attention = _softmax_by(scores, i, nodes)
        mixed = segment_sum(self.dropout(attention)[..., None] * v, i, nodes)
        states = states[:nodes] + self.output(mixed.flatten(1))
        return states + self.pct(states), attention


def _softmax_by(scores: Tensor, segments: Tensor, count: int) -> Tensor:
    peaks = scores.new_zeros(count, scores.shape[1]).scatter_reduce_(
        0, segments[:, None].expand_as(scores), scores.detach(), "amax", include_self=False
    )
    weights = (scores - peaks.index_select(0, segments)).exp()
    return weights / segment_sum(weights, segments, count).index_select(0, segments)


class GatedFusion(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * size, size)

    def forward(self, graph: Tensor, context: Tensor) -> Tensor:
        return torch.lerp(context, graph, self.gate(torch.cat([graph, context], 1)).sigmoid())

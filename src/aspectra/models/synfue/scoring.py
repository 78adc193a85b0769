"""The three scores of a pair. Each is a logit, and one sigmoid is taken of their sum.

The candidates of a whole batch are one flat list, so that none of the work is padding.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.synfue.config import SynFueConfig
from aspectra.models.synfue.fusion import Relevance
from aspectra.models.synfue.spans import ASPECT, EXPRESSION, ranks
from aspectra.nn.dropout import Dropout


class Candidates(NamedTuple):
    """Every aspect with every expression of its sentence, aspect by aspect."""

    terms: Tensor  # [terms, 3]: sentence, first word, last word
    aspect: Tensor  # [pairs]: indices of terms
    expression: Tensor  # [pairs]

    @classmethod
    def of(cls, terms: Tensor, kinds: Tensor) -> Candidates:
        together = terms[:, None, 0] == terms[:, 0]
        pairs = together & (kinds == ASPECT)[:, None] & (kinds == EXPRESSION)
        return cls(terms, *pairs.nonzero().unbind(1))


class Biaffine(nn.Module):
    """[s_a; 1]ᵀ·W_6·s_o, scaled like dot-product attention."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(size, size)

    def forward(self, terms: Tensor, pairs: Candidates) -> Tensor:
        scores: Tensor = (self.linear(terms) @ terms.T)[pairs.aspect, pairs.expression]
        return scores.div(terms.shape[1] ** 0.5)


class Triaffine(nn.Module):
    """Σ_k Σ_r (U·s_a)_r·(V·[s_o; 1])_r·(X·[s_k; 1])_r over the sentence's other terms k, scaled.

    This is W_7 at rank R. The sum over k moves inside, so it costs no more than a biaffine.
    """

    def __init__(self, size: int, rank: int) -> None:
        super().__init__()
        self.aspect = nn.Linear(size, rank, bias=False)
        self.expression = nn.Linear(size, rank)
        self.third = nn.Linear(size, rank)

    def forward(self, terms: Tensor, pairs: Candidates) -> Tensor:
        sentence, a, o = pairs.terms[:, 0], pairs.aspect, pairs.expression
        third = self.third(terms)  # [terms, rank]
        sums = third.new_zeros(int(sentence.max()) + 1, third.shape[1]).index_add(
            0, sentence, third
        )
        others = sums[sentence[a]] - third[a] - third[o]
        products: Tensor = self.aspect(terms)[a] * self.expression(terms)[o] * others
        return products.sum(1).div(third.shape[1] ** 0.5)


def pool_relevance(relevance: Relevance, arcs: Tensor, pairs: Candidates) -> Tensor:
    """F[a, o], the element-wise maximum of r_tj over t in a and j in o: [pairs, hidden]."""
    sentence, first, last = pairs.terms.unbind(1)
    a, o = pairs.aspect, pairs.expression
    sizes = last - first + 1
    pair = torch.repeat_interleave(sizes[a] * sizes[o])  # an entry for each t and j of each pair
    place, a, o = ranks(pair), a[pair], o[pair]
    row, t, j = sentence[a], first[a] + place // sizes[o], first[o] + place % sizes[o]
    r = relevance.of_word[row, j] + relevance.of_label[arcs[row, t, j]]
    pooled = r.new_zeros(len(pairs.aspect), r.shape[1])
    return pooled.scatter_reduce(0, pair[:, None].expand_as(r), r, "amax", include_self=False)


class CrossAttention(nn.Module):
    """One self-attention along each row of F and each column, then a feed-forward layer."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.projections = nn.Linear(size, 3 * size)
        self.feed_forward = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, size))
        self.norms = nn.ModuleList([nn.LayerNorm(size), nn.LayerNorm(size)])

    def forward(self, cells: Tensor, pairs: Candidates) -> Tensor:
        projected = self.projections(cells)
        mixed = _attend_within(projected, pairs.aspect) + _attend_within(
            projected, pairs.expression
        )
        cells = self.norms[0](cells + mixed / 2)
        output: Tensor = self.norms[1](cells + self.feed_forward(cells))
        return output


def _attend_within(projected: Tensor, groups: Tensor) -> Tensor:
    """Self-attention among the cells of each group, from their queries, keys and values."""
    _, group, sizes = torch.unique(groups, return_inverse=True, return_counts=True)
    in_order, order = group.sort()
    slot = torch.empty_like(group).index_put((order,), ranks(in_order))
    padded = projected.new_zeros(len(sizes), int(sizes.max()), projected.shape[1])
    query, key, value = padded.index_put_((group, slot), projected).chunk(3, 2)
    real = torch.arange(padded.shape[1], device=groups.device) < sizes[:, None, None]
    return F.scaled_dot_product_attention(query, key, value, real)[group, slot]


class PairScorer(nn.Module):
    """φ = φ_bi + η1·Σ_k φ_tri + η2·φ_syn: [pairs]."""

    def __init__(self, config: SynFueConfig, size: int) -> None:
        super().__init__()
        self.config = config
        syntactic = config.syntactic_weight > 0
        self.dropout = Dropout(config.span_dropout)
        self.biaffine = Biaffine(size) if config.biaffine else None
        self.triaffine = Triaffine(size, config.triaffine_rank) if config.triaffine_weight else None
        self.cross_attention = (
            CrossAttention(size) if syntactic and config.cross_attention else None
        )
        self.syntactic = nn.Linear(size, 1) if syntactic else None

    def forward(
        self, terms: Tensor, relevance: Relevance | None, arcs: Tensor, pairs: Candidates
    ) -> Tensor:
        total = terms.new_zeros(len(pairs.aspect))
        if not len(total):
            return total
        terms = self.dropout(terms)
        if self.biaffine:
            total = total + self.biaffine(terms, pairs)
        if self.triaffine:
            total = total + self.config.triaffine_weight * self.triaffine(terms, pairs)
        if self.syntactic and relevance:
            cells = pool_relevance(relevance, arcs, pairs)
            if self.cross_attention:
                cells = self.cross_attention(cells, pairs)
            total = total + self.config.syntactic_weight * self.syntactic(cells)[:, 0]
        return total

"""BiGCN's layers: the GCN over the corpus, and HierAgg's cross network and bi-level GCN."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.bigcn.graphs import LexicalGraph
from aspectra.nn.layers import segment_sum

Activation = Literal["unit", "relu", "softmax"]
_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "unit": lambda x: F.normalize(x.relu(), dim=1),
    "relu": F.relu,
    "softmax": lambda x: x.softmax(1),
}


class CorpusGCN(nn.Module):
    """Layers of ReLU(Â E W) over the lexical graph, from frozen word vectors E.

    Â E never changes, so one layer costs only the rows of the batch. A word outside the graph is
    its own only neighbour, and so goes through the same layers with its pretrained vector.
    """

    def __init__(self, words: Sequence[str], size: int, hidden_size: int, layers: int) -> None:
        super().__init__()
        self.graph = LexicalGraph(words)
        self.mixed = nn.Buffer(torch.zeros(self.graph.order, size))  # Â E
        self.layers = nn.ModuleList(
            nn.Linear(hidden_size if depth else size, hidden_size, bias=False)
            for depth in range(layers)
        )
        self._cached: Tensor | None = None

    def train(self, mode: bool = True) -> Self:
        self._cached = None
        return super().train(mode)

    def forward(self, nodes: Tensor, vectors: Tensor) -> Tensor:
        """The states of words, given their nodes and pretrained vectors: [words, hidden]."""
        *inner, last = self.layers
        for layer in inner:
            vectors = layer(vectors).relu()
        mixed = self._last_input().index_select(0, nodes)
        return F.relu(last(torch.where(nodes[:, None] > 0, mixed, vectors)))

    def _last_input(self) -> Tensor:
        if self._cached is not None:
            return self._cached
        table: Tensor = self.mixed
        for layer in [*self.layers][:-1]:
            table = torch.sparse.mm(self.graph.normalised(), layer(table).relu())
        self._cached = None if self.training or torch.is_grad_enabled() else table.detach()
        return table


class Edges(NamedTuple):
    """Typed edges between the words of a batch, which are numbered right through it."""

    targets: Tensor
    sources: Tensor
    types: Tensor  # from 0

    @classmethod
    def of(cls, types: Tensor) -> Self:
        """From [batch, words, words], in which 0 is no edge."""
        row, target, source = types.nonzero().unbind(1)
        first = row * types.shape[1]
        return cls(first + target, first + source, types[row, target, source] - 1)


class BiLevelGCN(nn.Module):
    """out_t = ReLU(W [u_t^1; ...; u_t^R]), where u_t^r is the mean of t's neighbours of type r.

    Most virtual nodes u_t^r are empty, so each type's block of W meets only those that are not.
    """

    def __init__(self, size: int, types: int, activation: Activation) -> None:
        super().__init__()
        self.activation = activation
        bound = (6 / (size * types + size)) ** 0.5  # Xavier's, for W as a whole
        self.blocks = nn.ParameterList(
            torch.empty(size, size).uniform_(-bound, bound) for _ in range(types)
        )

    def forward(self, states: Tensor, edges: Edges) -> Tensor:
        """From [words, size] to the same."""
        n = len(states)
        virtual, member, degrees = torch.unique(
            edges.types * n + edges.targets, return_inverse=True, return_counts=True
        )
        neighbours = states.index_select(0, edges.sources)
        u = segment_sum(neighbours, member, len(virtual)) / degrees[:, None]
        by_type = u.split((virtual // n).bincount(minlength=len(self.blocks)).tolist())
        mapped = torch.cat([F.linear(*pair) for pair in zip(by_type, self.blocks, strict=True)])
        return _ACTIVATIONS[self.activation](segment_sum(mapped, virtual % n, n))


class HierAgg(nn.Module):
    """One layer: the cross network, then a bi-level GCN on each half that has a graph."""

    def __init__(self, size: int, types: Sequence[int], activation: Activation) -> None:
        """`types` counts those of the lexical and the syntactic graph; 0 leaves a graph out."""
        super().__init__()
        bound = (2 * size) ** -0.5
        self.weight = nn.Parameter(torch.empty(2 * size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(2 * size).uniform_(-bound, bound))
        self.graphs = nn.ModuleList(
            BiLevelGCN(size, n, activation) if n else nn.Identity() for n in types
        )

    def forward(self, first: Tensor, previous: Tensor, edges: Sequence[Edges | None]) -> Tensor:
        crossed = torch.addcmul(previous + self.bias, first, previous @ self.weight[:, None])
        halves = zip(self.graphs, crossed.chunk(2, dim=1), edges, strict=True)
        return torch.cat([gcn(half, own) if own else half for gcn, half, own in halves], 1)

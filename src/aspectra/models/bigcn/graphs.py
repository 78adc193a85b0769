"""BiGCN's graphs: the types of dependency arcs, and the words that come together in training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from aspectra.nn.syntax import Words
from aspectra.nn.vectors import folded

SYNTACTIC_TYPES = {
    "noun": ("nsubj", "nsubjpass", "compound", "nmod"),
    "adjective": ("amod", "acomp"),
    "adverb": ("advmod", "advcl"),
    "verb": ("dobj", "prt"),
    "others": (),
}
LEXICAL_TYPES = (0, 1, 2, 4, 8, 16, 32, 64)
"""Type d_i links words that came together more often than the i-th of these numbers."""

_STOP_WORDS = """
    ! , . ? s 's 'm 'd 're 've 'll a about above after again against all am an and any are aren't as
    at be because been before being below between both but by can couldn't did didn't do does
    doesn't doing don't down during each few for from further had hadn't has hasn't have haven't
    having he her here hers herself him himself his how i if in into is isn't it its itself just me
    more most my myself no nor not now of off on once only or other our ours ourselves out over own
    same she should shouldn't so some such than that the their theirs them themselves then there
    these they this those through to too under until up very was wasn't we were weren't what when
    where which while who whom why will with won't wouldn't you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_TYPE_OF = {label: i for i, labels in enumerate(SYNTACTIC_TYPES.values(), 1) for label in labels}


def syntactic_type(relation: str) -> int:
    """From 1 to 5."""
    return _TYPE_OF.get(relation, len(SYNTACTIC_TYPES))


class LexicalGraph(nn.Module):
    """G: for two words, the number of training examples that have both. Only non-zeros are kept.

    Nodes count from 1. Node 0 stands for stop words, unseen words and padding, and has no edges.
    """

    pairs: Tensor
    counts: Tensor

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.nodes = {word: node for node, word in enumerate(words, 1)}
        self.order = len(words) + 1
        self.pairs = nn.Buffer(torch.zeros(1, dtype=torch.long))  # u * order + v, ascending
        self.counts = nn.Buffer(torch.zeros(1, dtype=torch.long))
        self.register_load_state_dict_pre_hook(_take_shapes)  # type: ignore[no-untyped-call]

    def find(self, words: Sequence[str]) -> Tensor:
        """The nodes of folded words."""
        return self.pairs.new_tensor([self.nodes.get(word, 0) for word in words])

    def count(self, examples: Sequence[Words]) -> None:
        present = ({self.nodes.get(folded(word), 0) for word in words} - {0} for words in examples)
        nodes = (np.fromiter(each, np.int64) for each in present)
        keys = np.concatenate([(u[:, None] * self.order + u).ravel() for u in nodes])
        pairs, counts = np.unique(keys, return_counts=True)
        self.pairs, self.counts = (self.pairs.new_tensor(np.r_[0, a]) for a in (pairs, counts))

    def types(self, nodes: Tensor) -> Tensor:
        """The local graph of sentences [batch, words]: each pair's type from 1 to 8, or 0."""
        linked = (nodes[:, :, None] > 0) & (nodes[:, None] > 0)
        wanted = (nodes[:, :, None] * self.order + nodes[:, None])[linked]
        at = torch.searchsorted(self.pairs, wanted).clamp(max=len(self.pairs) - 1)
        counts = self.counts[at] * (self.pairs[at] == wanted)
        types = torch.bucketize(counts, counts.new_tensor(LEXICAL_TYPES))
        return torch.zeros_like(linked, dtype=torch.long).masked_scatter_(linked, types)

    def normalised(self) -> Tensor:
        """Â = D^-1/2 G D^-1/2, sparse. A word's own count is its self-loop."""
        u, v = self.pairs // self.order, self.pairs % self.order
        degrees = u.bincount(self.counts.float(), self.order).clamp(min=1)
        weights = self.counts * (degrees[u] * degrees[v]).rsqrt()
        shape = self.order, self.order
        return torch.sparse_coo_tensor(
            torch.stack([u, v]), weights, shape, is_coalesced=True, check_invariants=True
        )


def _take_shapes(graph: LexicalGraph, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Only the saved weights know how many edges the graph has."""
    for name, buffer in graph.named_buffers():
        buffer.resize_(state.get(prefix + name, buffer).shape)

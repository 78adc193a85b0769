from collections import Counter
from itertools import product

import numpy as np
import torch
from torch.nn import functional as F

from aspectra.models.bigcn.graphs import STOP_WORDS, syntactic_type
from aspectra.nn.vectors import folded
from tests.models.plain.common import bilstm, embed, masks, offset, pad


class Corpus:
    """G and Â as dense matrices over the training words."""

    def __init__(self, model, train):
        counts = Counter()
        for example in train:
            counts.update(product({folded(word) for word in example.words} - STOP_WORDS, repeat=2))
        self.nodes = {word: i for i, word in enumerate(sorted({u for u, _ in counts}))}
        self.counts = np.zeros((len(self.nodes), len(self.nodes)), np.float32)
        for (u, v), count in counts.items():
            self.counts[self.nodes[u], self.nodes[v]] = count
        degrees = self.counts.sum(1)
        self.normalised = torch.tensor(self.counts / np.sqrt(np.outer(degrees, degrees)))
        self.vectors = model.encoder.table(list(self.nodes))

    def types(self, words, width):
        """d1 is a count of 1, d2 of 2, d3 of 3 or 4, and so on up to d8."""
        nodes = np.array([self.nodes.get(folded(word), -1) for word in words])
        counts = self.counts[np.ix_(nodes, nodes)] * np.outer(nodes >= 0, nodes >= 0)
        types = np.minimum(np.ceil(np.log2(np.maximum(counts, 0.5))) + 1, 8)
        return np.pad(types, (0, width - len(words)))


def syntactic_types(parse, width):
    types = np.zeros((width, width))
    for word, (head, relation) in enumerate(zip(parse.heads, parse.relations, strict=True)):
        if head >= 0:
            types[word, head] = types[head, word] = syntactic_type(relation)
    return types


def bi_level(gcn, states, types):
    if len(gcn.blocks) == 1:
        types = types.sign()
    adjacency = [(types == r).float() for r in range(1, len(gcn.blocks) + 1)]
    virtual = [a @ states / a.sum(2, keepdim=True).clamp(min=1) for a in adjacency]
    out = F.linear(torch.cat(virtual, 2), torch.cat(list(gcn.blocks), 1))
    if gcn.activation == "softmax":
        return out.softmax(2)
    return F.normalize(out.relu(), dim=2) if gcn.activation == "unit" else out.relu()


def logits(model, batch, corpus):
    mask, aspect = masks(batch)
    width = mask.shape[1]
    vectors = embed(model.encoder, [r.words for r in batch])

    table, alone = corpus.vectors, vectors
    for layer in model.corpus.layers:
        table, alone = layer(corpus.normalised @ table).relu(), layer(alone).relu()
    nodes = pad([[corpus.nodes.get(folded(word), -1) for word in r.words] for r in batch])
    x = model.dropout(torch.where(nodes[..., None] >= 0, table[nodes], alone))

    distances = pad([[abs(offset(at, r)) for at in range(len(r.words))] for r in batch])
    inputs = model.dropout(torch.cat([vectors, model.positions(distances)], 2))
    y = bilstm(model.lstm, inputs, mask.sum(1))

    graphs = (
        torch.tensor(np.stack([corpus.types(r.words, width) for r in batch])),
        torch.tensor(np.stack([syntactic_types(r.parse, width) for r in batch])),
    )
    h = first = torch.cat([x, y], 2)
    for layer in model.layers:
        halves = list((first * (h @ layer.weight)[..., None] + layer.bias + h).chunk(2, 2))
        for i, name in enumerate(("lexical", "syntactic")):
            if model.config.graphs in ("both", name):
                halves[i] = bi_level(layer.graphs[i], halves[i], graphs[i])
        h = torch.cat(halves, 2)

    inside = aspect[..., None].float()
    gated = h * torch.tanh(h + model.gate((h * inside).sum(1) / inside.sum(1))[:, None])
    scores = (y @ (model.query(gated) * inside).mT).sum(2).masked_fill(~mask, -torch.inf)
    return model.output((scores.softmax(1)[:, None] @ y)[:, 0])

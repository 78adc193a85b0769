from itertools import product

import numpy as np
import torch
from torch.nn import functional as F

from aspectra.models.polarity.trees import MAX_OFFSET
from aspectra.models.rgat.model import SELF, UNKNOWN
from tests.models.plain.common import bilstm, embed, masks, offset, pad


def edge_labels(model, reading, width):
    labels = SELF * np.eye(width, dtype=np.int64)
    first, last = reading.questions[0].span
    if model.config.attention == "transformer":
        first, last = 0, len(reading.words) - 1
    for i, j in product(range(first, last + 1), repeat=2):
        labels[i, j] = SELF
    for word, head in enumerate(reading.parse.heads):
        if head >= 0:
            label = model.labels.get(reading.parse.relations[word], UNKNOWN)
            labels[word, head] = labels[head, word] = label
    return labels


def attend(layer, h, labels, relations):
    u = layer.norm(h)
    q, k, v = (
        x.unflatten(2, (layer.heads, -1)) for x in (layer.query(u), *layer.key_value(u).chunk(2, 2))
    )
    scores = torch.einsum("bizd,bjzd->bzij", q, k)
    if relations is not None:
        a, c = layer.relation(relations).chunk(2, 3)  # [batch, words, words, head]
        scores = scores + torch.einsum("bizd,bijd->bzij", q, a)
    alpha = (scores / q.shape[3] ** 0.5).masked_fill(labels[:, None] == 0, -torch.inf).softmax(3)
    o = torch.einsum("bzij,bjzd->bizd", alpha, v)
    if relations is not None:
        o = o + torch.einsum("bzij,bijd->bizd", alpha, c)
    h = h + layer.output(o.flatten(2))
    return h + layer.pct(h)


def logits(model, batch):
    mask, target = masks(batch)
    context = model.context
    tags = pad([[context.tag_ids.get(tag, 0) for tag in r.parse.tags] for r in batch])
    offsets = pad([[offset(at, r) + MAX_OFFSET for at in range(len(r.words))] for r in batch])
    words = embed(model.encoder, [r.words for r in batch])
    inputs = torch.cat([words, context.tags(tags), context.positions(offsets)], 2)
    inputs = context.input_dropout(inputs)
    y = context.dropout(bilstm(context.lstm, inputs, mask.sum(1)))

    labels = torch.tensor(np.stack([edge_labels(model, r, mask.shape[1]) for r in batch]))
    relations = None if model.relations is None else F.embedding(labels, model.relations)
    h = y if model.config.wiring == "stacked" else model.projection(inputs)
    for layer in model.layers:
        h = attend(layer, h, labels, relations)

    def target_mean(states):
        return (states * target[..., None]).sum(1) / target.sum(1, keepdim=True)

    g = target_mean(model.graph_out(model.norm(h)))
    if not model.config.fusion:
        return model.output(g)
    s = target_mean(model.context_out(y))
    gamma = model.fusion.gate(torch.cat([g, s], 1)).sigmoid()
    return model.output(gamma * g + (1 - gamma) * s)

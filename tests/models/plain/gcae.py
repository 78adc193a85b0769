import torch
from torch.nn import functional as F

from aspectra.models.polarity.questions import category_of
from tests.models.plain.common import embed

GATES = {
    "gtru": lambda s, a: s.tanh() * a.relu(),
    "gtu": lambda s, a: s.tanh() * a.sigmoid(),
    "glu": lambda s, a: s * a.sigmoid(),
}


def convolve(layer, x, filters=slice(None), padding=0):
    """[batch, filters, windows]"""
    weight = layer.weight.permute(1, 2, 0)[filters]
    return F.conv1d(x.mT, weight, layer.bias[filters], padding=padding)


def pool(c, windows):
    outside = torch.arange(c.shape[2]) >= torch.tensor(windows)[:, None]
    return c.masked_fill(outside[:, None], -torch.inf).max(2).values


def aspect_vectors(model, asked):
    if model.config.form == "category":
        rows = [model.config.categories.index(category_of(q.opinion)) for _, q in asked]
        return model.categories(torch.tensor(rows))
    terms = [reading.term(question) for reading, question in asked]
    states = convolve(model.term_convolution, embed(model.term_encoder, terms), padding=1)
    return pool(states.relu(), [len(term) for term in terms])


def logits(model, batch):
    asked = [(reading, question) for reading in batch for question in reading.questions]
    x = embed(model.encoder, [reading.words for reading, _ in asked])
    x = F.pad(x, (0, 0, 0, max(5 - x.shape[1], 0)))
    v = None if model.blind else aspect_vectors(model, asked)
    n, pooled = model.config.filters, []
    for layer in model.convolutions:
        s = convolve(layer.convolution, x, slice(n))
        if model.config.gate == "none":
            c = s.relu()
        else:
            a = convolve(layer.convolution, x, slice(n, None))
            c = GATES[model.config.gate](s, a if v is None else a + model.steer(v)[..., None])
        pooled.append(pool(c, [max(len(r.words), 5) - layer.width + 1 for r, _ in asked]))
    return model.output(model.dropout(torch.cat(pooled, 1)))

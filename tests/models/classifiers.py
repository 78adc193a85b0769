"""Small classifiers, and data for them."""

from dataclasses import replace

import numpy as np
import torch

from aspectra import Opinion, Result
from aspectra.models import family
from tests.samples import labelled, record

UNSEEN = ["superb", "awful", "pasta", "n't"]
"""Words that have a vector but are in no training sentence."""
SMALL = {
    "gcae": {"filters": 16},
    "bigcn": {"hidden_size": 24, "position_size": 4},
    "rgat": {"hidden_size": 20, "relation_size": 6, "feature_size": 4, "input_dropout": 0.1},
}


def write_vectors(path, size=12):
    words = sorted({word for each in labelled() for word in each.text.lower().split()}) + UNSEEN
    values = np.random.default_rng(0).normal(size=(len(words), size)).round(2)
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, values, strict=True))
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def build(name, encoder, train=None, **config):
    torch.manual_seed(0)
    kind = family(name)
    settings = kind.config_type(encoder=encoder, **SMALL[name] | config)
    return kind.create(settings, train or labelled()).eval()


def unseen():
    """A long aspect, a one-word text, and words with and without a pretrained vector."""
    return [
        record(
            "The pasta with zorbleberry sauce was superb, though the staff who brought it weren't.",
            ("pasta with zorbleberry sauce", None, "positive"),
            ("staff", None, "negative"),
        ),
        record("Food", ("Food", None, "neutral")),
    ]


def categories():
    """The sample sentences with a category in place of each aspect."""
    names = {"food": "FOOD#QUALITY", "service": "service", "staff": "service", "room": "room"}

    def categorised(opinion):
        return Opinion(None, None, opinion.polarity, category=names.get(opinion.aspect.text))

    records = [replace(r, opinions=[*map(categorised, r.opinions)]) for r in labelled()]
    return [Result(r.text, r.opinions) for r in records if r.opinions[0].category]


def assert_matches_plain(model, plain, records):
    """The same logits and the same gradients."""
    batch = model.examples(records)
    found, wanted = model(batch), plain(model, batch)
    torch.testing.assert_close(found, wanted, atol=1e-5, rtol=1e-4)
    parameters = list(model.parameters())
    ours, theirs = (torch.autograd.grad(x.square().sum(), parameters) for x in (found, wanted))
    torch.testing.assert_close([g.to_dense() for g in ours], list(theirs), atol=1e-4, rtol=1e-3)

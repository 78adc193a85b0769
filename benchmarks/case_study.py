"""Attention and graph edges of BiGCN and RGAT models: python -m benchmarks.case_study DIR..."""

import argparse
from collections.abc import Iterator, Sequence

import torch

import aspectra
from aspectra import Opinion, Result, Span
from aspectra.models.bigcn import BiGCN
from aspectra.models.bigcn.graphs import SYNTACTIC_TYPES
from aspectra.models.polarity import Reading
from aspectra.models.rgat import RGAT
from aspectra.models.rgat.model import SELF

CASES = [
    ("food was okay, nothing special", "food"),
    ("Great food but the service was dreadful.", "food"),
    ("Great food but the service was dreadful.", "service"),
    ("The battery should have lasted longer.", "battery"),
]


def strongest(weights: Sequence[float], names: Sequence[str]) -> str:
    ranked = sorted(zip(weights, names, strict=True), reverse=True)
    return ", ".join(f"{name} {weight:.2f}" for weight, name in ranked[:4] if weight >= 0.005)


def bigcn_lines(model: BiGCN, reading: Reading) -> Iterator[str]:
    trace, words = model.trace([reading]), reading.words
    yield f"attention: {strongest(trace.attention[0].tolist(), words)}"
    graphs = {
        "syntactic": (trace.syntactic[0], list(SYNTACTIC_TYPES)),
        "lexical": (trace.lexical[0], [f"d{i}" for i in range(1, 9)]),
    }
    for title, (types, names) in graphs.items():
        pairs = types.triu(1).nonzero().tolist()
        edges = (f"{words[i]}~{words[j]} ({names[types[i, j] - 1]})" for i, j in pairs)
        yield f"{title}: {', '.join(edges) or 'none'}"


def rgat_lines(model: RGAT, reading: Reading) -> Iterator[str]:
    """What the aspect's first word attends to in each layer, as the mean over heads."""
    _, graph, attention = model.trace([reading])
    relations = {SELF: "self"} | {label: name for name, label in model.labels.items()}
    own = int((graph.queries == 0).sum())
    names = [
        f"{reading.words[word]} ({relations.get(label, 'unknown')})"
        for word, label in zip(
            graph.words[graph.keys[:own]].tolist(), graph.labels[:own].tolist(), strict=True
        )
    ]
    for depth, weights in enumerate(attention, 1):
        yield f"layer {depth}: {strongest(weights[:own].mean(1).tolist(), names)}"


@torch.inference_mode()
def study(model: BiGCN | RGAT) -> Iterator[str]:
    for text, aspect in CASES:
        start = text.index(aspect)
        record = Result(text, [Opinion(Span.of(text, start, start + len(aspect)), None, None)])
        [[opinion]] = model.classify([record])
        [reading] = model.read(model.config, [record])
        yield f"{model.family}: {text!r}, {aspect}: {opinion.polarity} {opinion.confidence}"
        lines = (
            bigcn_lines(model, reading) if isinstance(model, BiGCN) else rgat_lines(model, reading)
        )
        yield from (f"  {line}" for line in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    for folder in parser.parse_args().folders:
        loaded = aspectra.load(folder).predictor
        if not isinstance(loaded, BiGCN | RGAT):
            parser.error(f"{folder} holds neither a bigcn nor an rgat model")
        print("\n".join(study(loaded)))

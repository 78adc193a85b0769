"""Examples a second for each classifier, beside its plain version: python -m benchmarks.families

Both sides get the same weights and the same length-sorted batches, already parsed. "From text" is
the product's whole path, with sentence splitting and parsing. Times are CPU time on one thread.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from time import process_time
from typing import Any

import torch
from torch.nn import functional as F

from aspectra.corpora.catalogue import load_benchmark
from aspectra.models import family
from aspectra.nn.vectors import DEFAULT_VECTORS
from tests.models.plain import bigcn, gcae, rgat

PLAIN = {
    "gcae": lambda model, train: partial(gcae.logits, model),
    "bigcn": lambda model, train: partial(bigcn.logits, model, corpus=bigcn.Corpus(model, train)),
    "rgat": lambda model, train: partial(rgat.logits, model),
}
OPTIMIZERS = {
    "adagrad": torch.optim.Adagrad,
    "adam": partial(torch.optim.Adam, fused=True),
    "adamax": torch.optim.Adamax,
}


def seconds(work: Callable[[Any], object], batches: Sequence[Any]) -> float:
    """The CPU time of a pass over the batches, after one that warms up kernels and caches."""
    for _ in range(2):
        started = process_time()
        for batch in batches:
            work(batch)
    return process_time() - started


def aspects(batch: Sequence[Any]) -> list[Any]:
    return [question.opinion for reading in batch for question in reading.questions]


def rates(model: Any, logits: Callable[[Any], torch.Tensor], batches: list[Any]) -> list[float]:
    """Aspects a second, in training and in inference."""
    optimizer = OPTIMIZERS[model.schedule().optimizer](model.parameters(), lr=1e-5)

    def step(batch: Sequence[Any]) -> None:
        labels = [model.config.polarities.index(opinion.polarity) for opinion in aspects(batch)]
        F.cross_entropy(logits(batch), torch.tensor(labels)).backward()
        optimizer.step()
        optimizer.zero_grad()

    model.train()
    training = seconds(step, batches)
    model.eval()
    with torch.inference_mode():
        inference = seconds(logits, batches)
    count = sum(len(aspects(batch)) for batch in batches)
    return [count / training, count / inference]


def measure(name: str, data: str, encoder: str, n_batches: int) -> str:
    train, test = load_benchmark(data, "train"), load_benchmark(data, "test")
    kind: Any = family(name)
    model = kind.create(kind.config_type(encoder=encoder), train)
    examples = model.examples(train)
    size = model.schedule().batch_size
    ordered = sorted(Random(0).sample(examples, len(examples)), key=model.length)
    batches = [ordered[i : i + size] for i in range(0, len(ordered), size)]
    stride = max(len(batches) // n_batches, 1)
    batches = batches[stride // 2 :: stride]  # short and long sentences in their true shares
    ours, plain = (rates(model, f, batches) for f in (model, PLAIN[name](model, examples)))

    # Each family gets other sentences, since the parser remembers those that it has seen.
    unparsed = test[list(PLAIN).index(name) :: len(PLAIN)]
    started = process_time()
    asked = sum(map(len, model.classify(unparsed)))
    from_text = asked / (process_time() - started)
    cells = [f"{a:,.0f} | {b:,.0f} | {a / b:.1f}x" for a, b in zip(ours, plain, strict=True)]
    return f"| {name} | {' | '.join(cells)} | {from_text:,.0f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(PLAIN))
    parser.add_argument("--data", default="asgcn/rest14")
    parser.add_argument("--encoder", default=DEFAULT_VECTORS, help="any static vectors")
    parser.add_argument("--batches", type=int, default=12)
    options = parser.parse_args()
    torch.set_num_threads(1)
    print("| Family | Training | Plain | Ratio | Inference | Plain | Ratio | From text |")
    print("|---" * 8 + "|")
    for chosen in options.families:
        print(measure(chosen, options.data, options.encoder, options.batches), flush=True)

"""Exact quadruple F1 on ASQP and ACOS: python -m benchmarks.quadruples [NAME ...]

Each set fine-tunes the bundled model on its train split, chooses the epoch and the threshold on
its dev split, and scores the exported model once on its test split.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import aspectra
from aspectra.corpora.catalogue import load_benchmark
from aspectra.metrics import exact_match
from aspectra.records import Result
from aspectra.runtime.tasks import Extractor
from aspectra.training import train

PUBLISHED = {
    "asqp/rest15": (36.42, 51.04, 52.29),
    "asqp/rest16": (43.77, 60.39, 63.88),
    "acos/laptop": (35.80, 43.92, 46.17),
    "acos/restaurant": (44.61, 61.54, 63.63),
}
"""Extract-Classify (BERT-base), MvP (T5-base), and the best found (T5-large or a 13B model)."""


def whole(record: Result) -> Result:
    """A label whose words are not in its sentence counts as missed, as it would in the papers."""
    return replace(record, opinions=[replace(o, unlabelled=frozenset()) for o in record.opinions])


def main(names: list[str], epochs: int | None, limit: int | None) -> None:
    print("| Set | Trained on | Triplet F1 | Quadruple F1 | Extract-Classify | MvP | Best found |")
    print("|---" + "|---:" * 6 + "|", flush=True)
    for name in names:
        data, dev = (load_benchmark(name, split)[:limit] for split in ("train", "dev"))
        test = list(map(whole, load_benchmark(name, "test")))
        with TemporaryDirectory() as scratch:
            outcome = train(data, Path(scratch, "model"), dev=dev, epochs=epochs, quiet=True)
            extractor = aspectra.load(outcome.folder).predictor
            assert isinstance(extractor, Extractor)
            found = extractor.extract(test)
        ours = [100 * exact_match(test, found, task)["f1"] for task in ("triplet", "quadruple")]
        figures = " | ".join(f"{figure:.1f}" for figure in (*ours, *PUBLISHED[name]))
        print(f"| {name} | {outcome.n_train:,} | {figures} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PUBLISHED))
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--limit", type=int, help="use only so many train and dev sentences")
    args = parser.parse_args()
    if unknown := set(args.names) - PUBLISHED.keys():
        parser.error(f"choose from {', '.join(PUBLISHED)}, not {', '.join(unknown)}")
    main(args.names or list(PUBLISHED), args.epochs, args.limit)

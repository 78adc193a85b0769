"""The figures of the model card: python -m benchmarks.accuracy REVIEWS [--model DIR]

REVIEWS is the folder of reviews in which the text of our own test sentences is looked up.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import aspectra
from aspectra.corpora.catalogue import load_benchmark
from aspectra.evaluation import classification_scores
from aspectra.metrics import Scores, exact_match, overlap_match
from recipes.english import labels
from recipes.english.calibration import calibration_error
from recipes.english.pool import ASTE


def show(name: str, scores: Scores) -> None:
    print(f"{name:40}", *(f"{key} {100 * value:.1f}" for key, value in scores.items()), flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reviews", type=Path)
parser.add_argument("--model")
args = parser.parse_args()
model = aspectra.load(args.model).predictor

own = labels.load("test", args.reviews, Path("runs/english"))
found = model.extract(own)
show("own test, overlap", overlap_match(own, found) | {"ece": calibration_error(own, found)})
show("own test, exact triplets", exact_match(own, found, "triplet"))

unseen = [r for name in ("book", "grocery") for r in load_benchmark(f"dmaste/{name}", "test")]
by_default = model.extract([replace(record, convention=None) for record in unseen])
show("dmaste book and grocery, by default", overlap_match(unseen, by_default))

for name in ASTE:
    records = load_benchmark(name, "test")
    show(name, exact_match(records, model.extract(records), "triplet"))
for name in "semeval/14rest", "semeval/14laptop", "mams/atsa", "arts/rest", "arts/laptop":
    show(name, classification_scores(model, load_benchmark(name, "test"))["polarity"])

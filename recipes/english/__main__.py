"""Rebuild the bundled model: python -m recipes.english REVIEWS [--exclude TEXTS.jsonl ...]

Stop it at any time; the same command goes on from the last checkpoint.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from aspectra.runtime.folder import BUNDLED
from recipes.english import labels, stages
from recipes.english.pool import gather
from recipes.english.ship import ship


def texts(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        if path.suffix == ".json":  # the cases of themes, by business
            cases = [case for each in json.loads(path.read_bytes()) for case in each["cases"]]
        else:
            cases = list(map(json.loads, path.read_bytes().splitlines()))
        for text in (case["text"] for case in cases):
            yield from (text, *labels.sentences(text))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("reviews", type=Path, help="a folder of .jsonl.gz files, a JSON string a line")
parser.add_argument(
    "--exclude", type=Path, nargs="*", default=[], help="test cases whose `text` must not train"
)
parser.add_argument("--work", type=Path, default=Path("runs/english"), help="for checkpoints")
parser.add_argument("--output", type=Path, default=BUNDLED)
parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
names = [stage.name for stage in stages.STUDENT_STAGES]
parser.add_argument("--through", default=names[-1], choices=names, help="the stage to ship")
args = parser.parse_args()

pool = gather(args.reviews, args.work, texts(args.exclude))
print("Training texts:", {convention: len(records) for convention, records in pool.train.items()})
wanted = stages.STUDENT_STAGES[: names.index(args.through) + 1]
if wanted[-1].lessons:
    stages.prepare_lessons(pool, args.reviews, args.work, args.device)
ship(stages.train(stages.STUDENT, wanted, pool, args.work, args.device), pool, args.output)

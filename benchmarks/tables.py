"""CPU time and peak memory of reading and writing each format, without the model.

    python benchmarks/tables.py [ROWS]

Each step runs in a process of its own. The reviews are made up, distinct, about 350 characters
long, and have three opinions each.
"""

import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from aspectra.records import Opinion, Result, Span
from aspectra.tables import read_results, read_reviews, write_results

_WORDS = "the room was clean but staff seemed slow and breakfast, though cheap, felt stale".split()  # noqa: SIM905
_FORMATS = ("jsonl", "csv", "xlsx", "parquet")


def results(count: int) -> Iterator[Result]:
    rng = random.Random(0)
    for row in range(1, count + 1):
        text = " ".join(rng.choices(_WORDS, k=60))
        spans = [(Span.of(text, at, at + 5), Span.of(text, at + 9, at + 14)) for at in (0, 50, 99)]
        opinions = [Opinion(aspect, words, "negative", 0.9) for aspect, words in spans]
        meta = {"rating": rng.randint(1, 5), "date": f"2026-03-{rng.randint(1, 28):02}"}
        yield Result(text, opinions, row=row, meta=meta)


def step(action: str, path: Path, count: int) -> None:
    start = time.process_time()
    if action == "write":
        write_results(results(count), path)
    else:
        rows = read_reviews(path) if action == "read reviews" else read_results(path)
        assert sum(1 for _ in rows) == count
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{action:13} {path.suffix:9} {time.process_time() - start:6.1f} s {megabytes:5.0f} MB")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "export.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["text", "rating", "date"])
            writer.writerows([result.text, *result.meta.values()] for result in results(count))
        steps = [("read reviews", "export.csv")]
        steps += [(action, f"out.{kind}") for kind in _FORMATS for action in ("write", "read back")]
        for action, name in steps:
            command = [sys.executable, __file__, str(count), action, Path(folder, name)]
            subprocess.run(command, check=True)


if __name__ == "__main__":
    n_rows = int(sys.argv[1]) if sys.argv[1:] else 100_000
    step(sys.argv[2], Path(sys.argv[3]), n_rows) if sys.argv[2:] else main(n_rows)

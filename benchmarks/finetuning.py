"""What labels buy, and what they cost: python -m benchmarks.finetuning [--cases CASES.jsonl]

Each row runs `aspectra train` with no options on so many sentences of opener/en's train split,
which the bundled model never saw, and scores the exported model on its test split. The time and
memory are those of the whole command. Fine-tuning on 500 should take under 300 s and 3 GB.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import aspectra
from aspectra.corpora.catalogue import load_benchmark
from aspectra.corpora.leakage import without_leaks
from aspectra.corpora.writers import Format, write_labels
from aspectra.evaluation import evaluate
from aspectra.runtime.session import cores
from benchmarks.behaviour import pass_rates, read_cases

BENCHMARK = "opener/en"
TASKS = ("aspect", "expression", "triplet")


def timed_training(labels: Path, folder: Path) -> list[str]:
    """The wall-clock seconds, CPU seconds and peak memory of the command."""
    command = [sys.executable, "-m", "aspectra", "train", str(labels), "-o", str(folder)]
    started = time.monotonic()
    child = os.posix_spawn(
        sys.executable, command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)]
    )
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return [f"{time.monotonic() - started:.0f}", f"{cpu:.0f}", f"{peak / 1e9:.2f}"]


def main(sizes: list[int], cases: Path | None) -> None:
    test = load_benchmark(BENCHMARK, "test")
    pool = without_leaks(load_benchmark(BENCHMARK, "train"), test)
    Random(0).shuffle(pool)
    header = ["Labelled sentences", *(f"{task.capitalize()} F1" for task in TASKS)]
    header += ["Behaviour cases", f"Seconds on {cores()} cores", "CPU seconds", "Peak GB"]
    print(f"| {' | '.join(header)} |\n{'|---:' * len(header)}|", flush=True)
    for size in sizes:
        with TemporaryDirectory() as scratch:
            labels, folder = Path(scratch, "labels.jsonl"), Path(scratch, "model")
            write_labels(pool[:size], labels, Format.ASPECTRA)
            costs = timed_training(labels, folder) if size else [""] * 3
            analyzer = aspectra.load(folder if size else None)
            scores = evaluate(analyzer.predictor, test)
            passed = f"{pass_rates(analyzer, read_cases(cases))['all']:.1%}" if cases else ""
        figures = [f"{100 * scores[task]['f1']:.1f}" for task in TASKS]
        print(f"| {' | '.join([f'{size:,}', *figures, passed, *costs])} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[0, 50, 200, 500, 1000])
    parser.add_argument("--cases", type=Path, help="behaviour cases, to see what is forgotten")
    args = parser.parse_args()
    main(args.sizes, args.cases)

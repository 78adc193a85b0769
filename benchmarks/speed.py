"""Aspectra beside bert-base, SetFit ABSA and PyABSA: python -m benchmarks.speed REVIEWS

Each system runs in a process of its own, on every core and without a network. The peers take part
once `python -m benchmarks.peers` has set them up. About four minutes on two cores.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any, NamedTuple

from aspectra.runtime.session import cores
from benchmarks import harness
from benchmarks.harness import TARGETS, print_header, print_row, print_target
from benchmarks.peers import PEERS, PYTHON, READY, WEIGHTS

KINDS = ("sentences", "reviews")
NOTES = """
- SetFit and PyABSA ran **stand-in weights**, trained briefly on restaurant reviews, in place of
  their published checkpoints; PyABSA's encoder is bert-base, not DeBERTa. Their speed depends on
  how many aspects they find, so that is shown. For Aspectra it counts opinions.
- Every system gets a whole list in one call, and batches it. A slower one gets a smaller sample
  with the same spread of lengths, and rates are scaled by characters to the mean text.
- SetFit reads a whole review once for each noun in it, so it would gain from being given sentences.
  PyABSA cuts a text at 80 pieces, so it is given each review's sentences. bert-base cuts at 512.
- Latency and cold start are medians; a cold start has the files in the disk cache. PyABSA loads a
  spaCy pipeline in every call. A peer's install is its venv, made without bytecode, and weights."""


@dataclass(frozen=True)
class System:
    name: str
    module: str
    counts: dict[str, int]
    """How many texts of each kind: ten to thirty seconds of work."""
    alone: int
    """Sentences sent one at a time."""
    starts: int
    targets: dict[str, int] = field(default_factory=dict)
    """How many times faster Aspectra should be."""
    folder: Path | None = None
    reads_reviews: bool = True


SYSTEMS = {
    "aspectra": System(
        "Aspectra", "benchmarks.library", {"sentences": 5000, "reviews": 500}, alone=300, starts=5
    ),
    "bert": System(
        "bert-base, bare",
        "benchmarks.peers.bert",
        {"sentences": 400, "reviews": 40},
        alone=30,
        starts=1,
        targets={"sentences": 12, "reviews": 12},
    ),
    "setfit": System(
        "SetFit ABSA",
        "benchmarks.peers.setfit",
        {"sentences": 400, "reviews": 16},
        alone=30,
        starts=1,
        targets={"sentences": 14, "reviews": 50},
        folder=PEERS / "setfit",
    ),
    "pyabsa": System(
        "PyABSA",
        "benchmarks.peers.pyabsa",
        {"sentences": 128, "reviews": 12},
        alone=7,
        starts=1,
        targets={"sentences": 100, "reviews": 100},
        folder=PEERS / "pyabsa",
        reads_reviews=False,
    ),
}


class Batch(NamedTuple):
    texts: int
    rate: float
    """Texts of the mean length a second."""
    seconds: float
    cpu_seconds: float
    model_seconds: float
    found: int | None


class Measured(NamedTuple):
    system: System
    batches: dict[str, Batch]
    latency: float
    cold_start: float
    megabytes: float
    install: float | None


def spread(texts: Sequence[str], count: int) -> list[str]:
    """A shuffled sample, taken at even steps through the lengths."""
    by_length = sorted(texts, key=len)
    sample = [by_length[(2 * step + 1) * len(texts) // (2 * count)] for step in range(count)]
    Random(0).shuffle(sample)
    return sample


def work(
    system: System, alone: list[str], batches: dict[str, list[str]], *, online: bool = False
) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        job, answer = Path(scratch, "job.json"), Path(scratch, "timings.json")
        job.write_text(json.dumps({"alone": alone, "batches": batches}))
        python = system.folder / PYTHON if system.folder else sys.executable
        command: harness.Command = [python, "-m", "benchmarks.worker", system.module, job, answer]
        started = monotonic()  # one clock for every process
        finished = harness.run(command if online else harness.offline(command), system.folder)
        timings = json.loads(answer.read_bytes())
    return timings | {"start": timings["first_result"] - started, "megabytes": finished.megabytes}


def megabytes_in(folders: Sequence[Path]) -> float:
    files = (path for folder in folders for path in folder.rglob("*"))
    return sum(path.lstat().st_size for path in files if not path.is_dir()) / 1e6


def measure(
    system: System, pools: dict[str, list[str]], scale: float, venv: Path | None
) -> Measured:
    def sample(kind: str, count: int) -> list[str]:
        return spread(pools[kind], max(1, round(count * scale)))

    samples = {kind: sample(kind, system.counts[kind]) for kind in KINDS}
    given = dict(samples)
    if not system.reads_reviews:
        given["reviews"] = [
            s for review in samples["reviews"] for s in harness.sentences_of(review)
        ]
    # Not timed: this fills the disk cache, writes bytecode and downloads bert-base.
    work(system, [], {}, online=system.folder is None)
    starts = [work(system, [], {})["start"] for _ in range(system.starts - 1)]
    timings = work(system, sample("alone", system.alone), given)
    batches = {}
    for kind, texts in samples.items():
        mean_texts = sum(map(len, texts)) / fmean(map(len, pools[kind]))
        batches[kind] = Batch(len(texts), mean_texts / timings[kind]["seconds"], **timings[kind])
    installed = [system.folder / part for part in ("venv", WEIGHTS)] if system.folder else []
    if venv and system is SYSTEMS["aspectra"]:
        installed = [venv]
    return Measured(
        system,
        batches,
        median(timings["latencies"]),
        median([*starts, timings["start"]]),
        timings["megabytes"],
        megabytes_in(installed) if installed else None,
    )


def print_measures(measured: Sequence[Measured]) -> None:
    for kind in KINDS:
        one = kind.removesuffix("s")
        rate, found = f"{kind.capitalize()} a second", f"Aspects a {one}"
        print_header("System", rate, "Aspectra is faster by", found, "Timed on", "Cores busy")
        for each in measured:
            batch = each.batches[kind]
            print_row(
                each.system.name,
                f"{batch.rate:,.{0 if batch.rate > 100 else 2}f}",
                f"{measured[0].batches[kind].rate / batch.rate:.1f}x"
                if each.system.targets
                else "",
                "" if batch.found is None else f"{batch.found / batch.texts:.2f}",
                f"{batch.texts:,}",
                f"{batch.cpu_seconds / batch.seconds:.1f}",
            )
    print_header("System", "One sentence, warm", "Cold start", "Peak memory", "Install")
    for each in measured:
        print_row(
            each.system.name,
            f"{1000 * each.latency:,.1f} ms",
            f"{each.cold_start:.2f} s",
            f"{each.megabytes:,.0f} MB",
            f"{each.install:,.0f} MB" if each.install else "",
        )


def print_targets(ours: Measured, others: Sequence[Measured]) -> None:
    print_header(*TARGETS)
    for other in others:
        for kind, target in other.system.targets.items():
            ratio = ours.batches[kind].rate / other.batches[kind].rate
            name = f"Against {other.system.name}, {kind}"
            print_target(name, ratio, "{:.1f}x", target, at_least=True)
    for kind, batch in ours.batches.items():
        wholes = {"CPU time": batch.cpu_seconds, "idle cores too": batch.seconds * cores()}
        for name, whole in wholes.items():
            share = 1 - batch.model_seconds / whole
            print_target(f"Outside the model, {kind}: {name}", share, "{:.1%}", 0.1, at_least=False)
    print_target("One sentence, warm", 1000 * ours.latency, "{:.1f} ms", 6, at_least=False)
    print_target("Cold start", ours.cold_start, "{:.2f} s", 1, at_least=False)
    if ours.install:
        print_target("Core install", ours.install, "{:.0f} MB", 350, at_least=False)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("reviews", nargs="+", type=Path, help=harness.REVIEWS_HELP)
    options.add_argument("--core-venv", type=Path, help="a fresh venv after `pip install .`")
    others = list(SYSTEMS)[1:]
    options.add_argument("--against", nargs="*", choices=others, default=others)
    options.add_argument("--scale", type=float, default=1, help="multiplies the numbers of texts")
    args = options.parse_args()
    if args.core_venv and not (args.core_venv / "pyvenv.cfg").exists():
        options.error(f"{args.core_venv} is not a venv")

    ours = SYSTEMS["aspectra"]
    counts = {kind: max(1, round(count * args.scale)) for kind, count in ours.counts.items()}
    reviews = harness.read_texts(args.reviews)
    sentences = harness.short_sentences(reviews, 2 * counts["sentences"])
    pools = {
        "sentences": sentences[::2],
        "alone": sentences[1::2],
        "reviews": harness.first(reviews, counts["reviews"]),
    }
    words = {kind: fmean(len(text.split()) for text in pools[kind]) for kind in KINDS}
    print(harness.hardware())
    print(
        f"Texts from {', '.join(path.name for path in args.reviews)}: on average a sentence has "
        f"{words['sentences']:.0f} words and a review {words['reviews']:.0f}."
    )
    measured = []
    for system in ours, *(SYSTEMS[name] for name in args.against):
        if system.folder and not (system.folder / READY).exists():
            print(f"{system.name} is left out. Set it up with `python -m benchmarks.peers`.")
        else:
            print(f"Timing {system.name}", file=sys.stderr)
            measured.append(measure(system, pools, args.scale, args.core_venv))
    print_measures(measured)
    print(NOTES)
    print_targets(measured[0], measured[1:])


if __name__ == "__main__":
    main()

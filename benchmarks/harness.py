"""What the speed benchmarks share: distinct texts, measured processes and Markdown. Linux only."""

import gzip
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from threading import Event, Thread
from time import perf_counter
from typing import NamedTuple

from aspectra.runtime.session import cores
from aspectra.text import split_sentences

ROOT = Path(__file__).parent.parent
REVIEWS_HELP = "gzipped JSON Lines, a string a review; several files are pooled"
SHORT = range(5, 41)
"""The words in a short sentence, punctuation included."""

Command = Sequence[str | Path]


def read_texts(paths: Iterable[Path]) -> list[str]:
    """The distinct reviews, shuffled. A repeated text would be answered without the model."""
    texts: set[str] = set()
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            texts.update(json.loads(line).strip() for line in file)
    reviews = sorted(texts - {""})
    Random(0).shuffle(reviews)
    return reviews


def sentences_of(review: str) -> list[str]:
    return [review[each.starts[0] : each.ends[-1]] for each in split_sentences(review)]


def short_sentences(reviews: Iterable[str], count: int) -> list[str]:
    """The first `count` short sentences that differ in more than case and spacing."""
    found: dict[str, str] = {}
    for review in reviews:
        for each in split_sentences(review):
            if len(each.words) in SHORT:
                found["".join(each.words).casefold()] = review[each.starts[0] : each.ends[-1]]
                if len(found) == count:
                    return list(found.values())
    sys.exit(f"This needs {count:,} distinct sentences, and found {len(found):,}. Add a file.")


def first(reviews: Sequence[str], count: int) -> list[str]:
    if len(reviews) < count:
        sys.exit(f"This needs {count:,} distinct reviews, and found {len(reviews):,}. Add a file.")
    return list(reviews[:count])


def environment() -> dict[str, str]:
    """Every core for every system, whatever the shell says, and no cluster or key of the user's."""
    kept = {k: v for k, v in os.environ.items() if k not in ("RAY_ADDRESS", "ASPECTRA_API_KEY")}
    threads = {f"{library}_NUM_THREADS": str(cores()) for library in ("OMP", "MKL", "OPENBLAS")}
    return kept | threads | {"PYTHONPATH": str(ROOT)}


def offline(command: Command) -> Command:
    """PyABSA makes web requests at import, and waiting for a network is no part of a timing."""
    return ["unshare", "--map-root-user", "--net", "env", "HF_HUB_OFFLINE=1", *command]


def peak_megabytes(pid: int) -> float:
    """Of a running process. Its ru_maxrss would start from this process's own peak."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return 0
    match = re.search(r"VmHWM:\s+(\d+)", status)
    return int(match[1]) * 1024 / 1e6 if match else 0


class Finished(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(command: Command, folder: Path | None = None) -> Finished:
    """Run a command to its end, and stop the benchmark with its messages if it fails."""
    peaks, ended = [0.0], Event()

    def watch() -> None:
        while not ended.wait(0.02):
            peaks.append(peak_megabytes(process.pid))

    started = perf_counter()
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    Thread(target=watch, daemon=True).start()
    output, messages = process.communicate()
    seconds = perf_counter() - started
    ended.set()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{messages[-3000:]}")
    return Finished(seconds, max(peaks), output)


def hardware() -> str:
    processor = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", processor)
    features = [f for f in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if f in processor.split()]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{name[1] if name else platform.machine()} ({', '.join(features) or 'no AVX2'}), "
        f"{cores()} cores, {memory:.0f} GiB, Python {platform.python_version()}. "
        f"Load average at the start: {os.getloadavg()[0]:.1f}."
    )


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def print_target(name: str, value: float, form: str, bound: float, *, at_least: bool) -> None:
    """A row under TARGETS, with both numbers in the format string `form`."""
    met = value >= bound if at_least else value <= bound
    target = f"{form.format(bound)} or {'more' if at_least else 'less'}"
    print_row(name, form.format(value), target, "met" if met else "**missed**")


TARGETS = ("Measure", "Result", "Target", "")

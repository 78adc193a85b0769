"""The same reviews through every interface: python -m benchmarks.interfaces REVIEWS

Each run is a process of its own, timed from its start to its end. About four minutes on two cores,
with reviews of 150 words. --large takes a hundred times as long, so choose its rows with --only.
"""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import aspectra
from aspectra.themes import write_themes
from benchmarks import harness
from benchmarks.clients import CLIENTS, load_server
from benchmarks.exports import write_export
from benchmarks.harness import TARGETS, print_header, print_row, print_target

STARTS = 3
THEMES = {
    "Staff": "how helpful and polite the people are",
    "Price": "cost, fees and value for money",
    "Timing": "waits, delays and delivery",
    "Quality": "how well it is made and whether it works",
    "Comfort": "space, noise and cleanliness",
    "Food": "meals and drinks",
    "Ease of use": "booking, setting up and finding one's way",
    "Support": "complaints, refunds and repairs",
}
HTTP, RAY, REPORT = "http", "ray", "report"
COMMANDS = {
    "csv": "in.csv -o out.csv",
    "xlsx": "in.xlsx -o out.xlsx",
    "parquet": "in.parquet -o out.parquet",
    "jsonl": "in.jsonl -o out.jsonl",
    "json": "in.json -o out.jsonl",
    "tsv": "in.tsv.gz -o out.jsonl",
    "txt": "in.txt -o out.jsonl",
    "themes": "in.csv -o out.jsonl --themes themes.toml",
    REPORT: "in.csv -o out.jsonl --report out.html",
    RAY: "in.csv -o out.jsonl --engine ray",
}


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    warm_seconds: float | None = None
    """Without starting and loading, where that can be told apart."""
    lost: int = 0
    latency: float = 0
    client_cpu_seconds: float = 0


def through_library(texts: Sequence[str]) -> Timing:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "texts.jsonl")
        path.write_text("".join(json.dumps(text) + "\n" for text in texts))
        finished = harness.run([sys.executable, "-m", "benchmarks.library", path])
    return Timing(finished.seconds, finished.megabytes, float(finished.output))


def through_command(arguments: str, texts: Sequence[str], *more: str | Path) -> Timing:
    source, _, output, *_ = words = arguments.split()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_export(texts, folder / source)
        write_themes(THEMES, folder / "themes.toml")
        command = [sys.executable, "-m", "aspectra", "analyze", *words, *more]
        finished = harness.run(command, folder)
        done = sum(result.status != "error" for result in aspectra.read_results(folder / output))
    return Timing(finished.seconds, finished.megabytes, lost=len(texts) - done)


def through_http(texts: Sequence[str]) -> Timing:
    seconds, latencies, client_cpu, megabytes = load_server(texts)
    lost = len(texts) - len(latencies)
    return Timing(seconds, megabytes, seconds, lost, median(latencies or [0]), client_cpu)


INTERFACES: dict[str, tuple[str, Callable[[Sequence[str]], Timing]]] = {
    "library": ("`analyze_many`", through_library),
    **{name: (f"`analyze {c}`", partial(through_command, c)) for name, c in COMMANDS.items()},
    HTTP: (f"`serve`, {CLIENTS} clients, once started", through_http),
}


def time_interfaces(
    names: Sequence[str], sentence: str, reviews: Sequence[str], sizes: Sequence[int]
) -> dict[str, list[Timing]]:
    """Prints a row as each interface finishes, and gives its timing at each size."""
    columns = [name for size in sizes for name in (f"{size:,} reviews", "Peak memory")]
    print_header("Interface", "1 sentence", *columns, "Reviews a second", "Lost")
    timings = {}
    for name in names:
        label, through = INTERFACES[name]
        ones = [through([sentence]) for _ in range(1 if name in (HTTP, RAY) else STARTS)]
        runs = timings[name] = [through(reviews[:size]) for size in sizes]
        print_row(
            label + (" (the driver's memory only)" if name == RAY else ""),
            f"{median(one.seconds for one in ones):.2f} s",
            *(cell for run in runs for cell in (f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB")),
            f"{sizes[-1] / runs[-1].seconds:.1f}",
            sum(run.lost for run in ones + runs),
        )
    return timings


def print_service(pairs: dict[str, tuple[int, Timing, Timing]]) -> None:
    """Each pair is the same texts through the loaded library and through the started server."""
    names = "Library, a second", "HTTP, a second", "Median answer", "Clients' CPU"
    print_header("Texts", *names)
    shares = {}
    for kind, (count, library, http) in pairs.items():
        ours, served = count / (library.warm_seconds or 0), (count - http.lost) / http.seconds
        shares[kind] = served / ours
        client = f"{http.client_cpu_seconds / http.seconds:.0%} of a core"
        latency = f"{1000 * http.latency:,.0f} ms"
        print_row(f"{count:,} {kind}", f"{ours:.1f}", f"{served:.1f}", latency, client)
    print_header(*TARGETS)
    for kind, share in shares.items():
        print_target(f"HTTP against the library, {kind}", share, "{:.0%}", 0.8, at_least=True)
    lost = sum(http.lost for *_, http in pairs.values())
    print_row("Requests lost", lost, "none", "**missed**" if lost else "met")


def print_growth(timings: dict[str, list[Timing]], sizes: Sequence[int]) -> None:
    print_header(*TARGETS)
    for name, (*_, smaller, larger) in timings.items():
        label, ratio = INTERFACES[name][0], larger.seconds / smaller.seconds
        growth = f"{label}: time of {sizes[-1]:,} against {sizes[-2]:,}"
        print_target(growth, ratio, "{:.1f}x", 10.5, at_least=False)
        if name not in (REPORT, RAY):
            print_target(f"{label}: memory", larger.megabytes, "{:.0f} MB", 500, at_least=False)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("reviews", nargs="+", type=Path, help=harness.REVIEWS_HELP)
    options.add_argument("--texts", type=int, default=1000)
    options.add_argument("--large", action="store_true", help="also 10 and 100 times --texts")
    options.add_argument("--ray", action="store_true", help="also --engine ray, on a local Ray")
    options.add_argument("--only", nargs="+", choices=INTERFACES)
    args = options.parse_args()
    wanted = {*(args.only or INTERFACES.keys() - {RAY}), *([RAY] if args.ray else [])}
    if HTTP in wanted:
        wanted.add("library")
    sizes = [args.texts * times for times in ((1, 10, 100) if args.large else (1,))]
    pool = harness.read_texts(args.reviews)
    reviews = harness.first(pool, sizes[-1])
    # Short sentences leave the server the least time for each request.
    sentences = harness.short_sentences(pool, 3 * args.texts)

    print(harness.hardware())
    print(
        f"Distinct reviews of {fmean(len(text.split()) for text in reviews):.0f} words on average, "
        f"from {', '.join(path.name for path in args.reviews)}."
    )
    names = [name for name in INTERFACES if name in wanted]
    timings = time_interfaces(names, sentences[0], reviews, sizes)
    if HTTP in wanted:
        short = len(sentences), through_library(sentences), through_http(sentences)
        whole = sizes[-1], timings["library"][-1], timings[HTTP][-1]
        print_service({"sentences": short, "reviews": whole})
    if args.large:
        print_growth(timings, sizes)


if __name__ == "__main__":
    main()

"""The report on 200,000 analysed reviews: python -m benchmarks.report [RESULTS ...]

Each review of the input joins two real results at random, with a random rating, date and group.
The results are those in the files given, or else the bundled model's on the example. `aspectra
report` then runs as a process of its own: it reads them, discovers themes and writes the page.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import aspectra
from aspectra import Result, Span
from aspectra.jobs import analyze_reviews
from aspectra.tables import read_reviews
from tests.report.browser import open_chromium

EXAMPLE = Path(__file__).parent.parent / "examples" / "reviews.csv"
_TIME_A_CLICK = """
const started = performance.now();
document.querySelector(".top .figure").click();
document.querySelector("#quotes-list li").getBoundingClientRect();
return performance.now() - started;
"""


def recombined(real: Sequence[Result], count: int, join: int) -> Iterator[Result]:
    random = Random(0)
    for row in range(1, count + 1):
        day = date(2024, 1, 1) + timedelta(random.randrange(3 * 365))
        meta = {"rating": random.randint(1, 5), "date": str(day), "group": random.randrange(12)}
        review = Result("", row=row, meta=meta)
        for part in random.choices(real, k=join):
            shift = len(review.text)
            review.text += part.text + "\n"
            for opinion in part.opinions:
                aspect, expression = (
                    span and Span(span.text, span.start + shift, span.end + shift)
                    for span in (opinion.aspect, opinion.expression)
                )
                moved = replace(opinion, aspect=aspect, expression=expression, theme=None)
                review.opinions.append(moved)
        yield review


def show(name: str, value: float, unit: str, target: float | None = None) -> None:
    verdict = f" (target {target:g}: {'met' if value < target else 'missed'})" if target else ""
    print(f"{name}: {value:.2f} {unit}{verdict}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("results", nargs="*", type=Path)
    options.add_argument("--reviews", type=int, default=200_000)
    options.add_argument("--join", type=int, default=2, help="real results in each review")
    options.add_argument("--keep", type=Path, help="where to leave the page")
    args = options.parse_args()
    real = [result for path in args.results for result in aspectra.read_results(path)]
    real = real or list(analyze_reviews(aspectra.load(), read_reviews(EXAMPLE)))
    opinions = args.join * sum(len(result.opinions) for result in real) / len(real)
    characters = args.join * sum(len(result.text) for result in real) / len(real)
    print(f"{args.reviews:,} reviews of {characters:.0f} characters and {opinions:.1f} opinions")

    with TemporaryDirectory() as folder:
        results, page = Path(folder, "results.jsonl"), args.keep or Path(folder, "report.html")
        aspectra.write_results(recombined(real, args.reviews, args.join), results)
        command = [sys.executable, "-m", "aspectra", "report", results, "-o", page, "--by", "group"]
        started = perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status:
            sys.exit("aspectra report failed")
        show("time", perf_counter() - started, "s", 60)
        show("CPU time", usage.ru_utime + usage.ru_stime, "s")
        show("memory", usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, "GB", 1.5)
        show("page", page.stat().st_size / 1e6, "MB", 15)
        with open_chromium() as browser:
            started = perf_counter()
            browser.get(page.resolve().as_uri())
            browser.execute_async_script("requestAnimationFrame(arguments[0])")
            show("opens in", perf_counter() - started, "s", 2)
            show("first click", browser.execute_script(_TIME_A_CLICK) / 1000, "s")


if __name__ == "__main__":
    main()

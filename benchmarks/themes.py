"""Score theme assignment, and time it: python -m benchmarks.themes [CASES.json]

The file lists businesses, each with `themes` and `cases` of a `text` and its `theme`. A case
passes when its most confident opinion has that theme or, for null, has none.
"""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import aspectra
from aspectra import Analyzer, Result
from aspectra.themes import ThemeFinder

Businesses = Sequence[dict[str, Any]]


def analyse(analyzer: Analyzer, businesses: Businesses) -> list[list[Result]]:
    return [list(analyzer.analyze_many(case["text"] for case in b["cases"])) for b in businesses]


def passes(finder: ThemeFinder, businesses: Businesses, results: list[list[Result]]) -> list[bool]:
    passed = []
    for business, own in zip(businesses, results, strict=True):
        themed = finder.assign(own, business["themes"])
        for case, result in zip(business["cases"], themed, strict=True):
            best = max(result.opinions, key=lambda opinion: opinion.confidence or 0, default=None)
            passed.append((best and best.theme) == case["theme"])
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    held_out = Path(__file__).with_name("themes_held_out.json")
    parser.add_argument("cases", type=Path, nargs="?", default=held_out)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--reviews", type=Path, help="a text file, a review a line, to time on")
    arguments = parser.parse_args()
    analyzer = aspectra.load(arguments.model)
    businesses = json.loads(arguments.cases.read_bytes())
    results = analyse(analyzer, businesses)
    passed = passes(analyzer.theme_finder, businesses, results)
    found = (bool(result.opinions) for own in results for result in own)
    silent = sum(not (ok or any_found) for ok, any_found in zip(passed, found, strict=True))
    print(f"{sum(passed)} of {len(passed)} cases pass ({sum(passed) / len(passed):.1%}).")
    print(f"In {silent} of the failures the model found no opinion.")
    if arguments.reviews:
        _time(analyzer, arguments.reviews.read_text(encoding="utf-8").splitlines())


def _time(analyzer: Analyzer, reviews: Sequence[str]) -> None:
    start = time.process_time()
    results = list(analyzer.analyze_many(reviews))
    extracted = time.process_time()
    themes = analyzer.theme_finder.discover(results)
    discovered = time.process_time()
    n_opinions = sum(len(r.opinions) for r in analyzer.theme_finder.assign(results, themes))
    assigned = time.process_time()
    model = extracted - start
    print(
        f"{len(reviews):,} reviews, {n_opinions:,} opinions: the model took {model:.1f} s of CPU."
    )
    print(f"Discovery added {(discovered - extracted) / model:.1%}.")
    print(f"Assignment added {(assigned - discovered) / model:.1%}.")


if __name__ == "__main__":
    main()

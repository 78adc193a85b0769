"""Pass rates on behaviour cases: python -m benchmarks.behaviour CASES.jsonl [--model DIR]

A case is {"kind", "text", "expect": [{"aspect", "nth", "polarity"}], "absent": [words]}.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import aspectra
from aspectra import Analyzer, Opinion, Span

Case = dict[str, Any]
OPPOSITE = {"positive": "negative", "negative": "positive"}


def read_cases(path: Path) -> list[Case]:
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def passes(case: Case, opinions: Sequence[Opinion]) -> bool:
    """Every expected opinion is found and not contradicted, and nothing absent is judged."""

    def mentions(words: str) -> list[Span]:
        return [Span(words, *m.span()) for m in re.finditer(re.escape(words), case["text"])]

    def polarities(mention: Span) -> set[str | None]:
        return {o.polarity for o in opinions if o.aspect and o.aspect.overlaps(mention)}

    for expected in case["expect"]:
        if expected["aspect"] is None:
            found = {opinion.polarity for opinion in opinions}
        else:
            found = polarities(mentions(expected["aspect"])[expected["nth"]])
            if OPPOSITE.get(expected["polarity"]) in found:
                return False
        if expected["polarity"] not in found:
            return False
    if any(polarities(m) & OPPOSITE.keys() for word in case["absent"] for m in mentions(word)):
        return False
    return bool(case["expect"]) or not any(opinion.polarity in OPPOSITE for opinion in opinions)


def pass_rates(analyzer: Analyzer, cases: Sequence[Case]) -> dict[str, float]:
    """The share of cases passed, for `all` and for each kind."""
    outcomes = defaultdict(list)
    for case, result in zip(cases, analyzer.analyze_many(c["text"] for c in cases), strict=True):
        for kind in "all", case["kind"]:
            outcomes[kind].append(passes(case, result.opinions))
    return {kind: sum(passed) / len(passed) for kind, passed in outcomes.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()
    for kind, rate in pass_rates(aspectra.load(args.model), read_cases(args.cases)).items():
        print(f"{kind:14}{rate:.1%}")

"""The reviews that the page carries: all of them if they fit, else some behind every number."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from aspectra.highlight import cut
from aspectra.report.breakdown import Breakdown
from aspectra.report.reviews import OUTCOMES, Indexes
from aspectra.report.summary import Summary

BUDGET = 8_000_000
"""Bytes of quotes. More would make the page slow to open and too large to mail."""
_LONGEST_PART = 2_000  # characters with no opinion in them; the middle of more is left out
_BLANK_LINES = re.compile(r"\n\s*\n")


def quotes_json(summary: Summary) -> tuple[str, int]:
    """The data that report.js reads, safe inside a script element, and how many rows it holds."""
    breakdowns = [*filter(None, [summary.periods]), *summary.columns]
    themes = {line["theme"]: index for index, line in enumerate(summary.themes)}
    packed: dict[int, str] = {}
    room = BUDGET
    for index in _by_priority(summary, breakdowns).tolist():
        review = _json(_review(summary, index, themes, breakdowns))
        size = len(review.encode(errors="replace")) + 1
        if size <= room:
            packed[index] = review
            room -= size
        elif room < BUDGET / 100:
            break
    legend = {
        "themes": list(themes),
        "outcomes": OUTCOMES,
        "breakdowns": [
            {"column": None if by is summary.periods else by.name, "labels": by.labels}
            for by in breakdowns
        ],
    }
    reviews = ",".join(packed[index] for index in sorted(packed))
    return f"[{_json(legend)},[{reviews}]]", len(packed)


def _by_priority(summary: Summary, breakdowns: list[Breakdown]) -> Indexes:
    """Rows in an order that takes one behind each number of the page, then a second, and so on."""
    reviews = summary.reviews
    lots = np.random.default_rng(0).permutation(len(reviews))
    turns = np.full(len(reviews), len(reviews))
    for members in _selections(summary, breakdowns):
        drawn = members[np.argsort(lots[members])]
        turns[drawn] = np.minimum(turns[drawn], np.arange(len(drawn)))
    return np.lexsort((lots, turns))


def _selections(summary: Summary, breakdowns: list[Breakdown]) -> Iterator[Indexes]:
    reviews = summary.reviews
    for outcome in OUTCOMES:
        yield np.flatnonzero(reviews.outcomes == outcome)
    for members in [np.flatnonzero(reviews.analysed), *summary.members.values()]:
        yield members
        yield members[~np.isnan(reviews.ratings[members])]
        for by in breakdowns:
            codes = by.codes[members]
            for code in range(len(by.labels)):
                yield members[codes == code]


def _review(
    summary: Summary, index: int, themes: dict[str | None, int], breakdowns: list[Breakdown]
) -> list[Any]:
    """The text comes cut at every highlight, because JavaScript counts an emoji as two."""
    reviews = summary.reviews
    opinions = reviews.opinions(index)
    parts, places = cut(reviews.texts[index], opinions)
    rating, date = reviews.ratings[index], reviews.dates[index]
    return [
        reviews.rows[index],
        reviews.outcomes[index],
        None if np.isnan(rating) else round(float(rating), 2),
        None if np.isnat(date) else str(date),
        [int(by.codes[index]) for by in breakdowns],
        [_shortened(part) for part in parts],
        [
            [themes[opinion.theme], opinion.polarity, round(opinion.confidence or 0, 2)]
            + [edge for part in place for edge in (part.start, part.stop)]
            for opinion, place in zip(opinions, places, strict=True)
        ],
    ]


def _shortened(part: str) -> str:
    part, half = _BLANK_LINES.sub("\n", part), _LONGEST_PART // 2
    return part if len(part) <= _LONGEST_PART else f"{part[:half]} […] {part[-half:]}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")

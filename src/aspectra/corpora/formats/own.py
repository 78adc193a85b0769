"""Aspectra's own JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from aspectra.corpora.formats.common import polarity
from aspectra.records import PARTS, Opinion, Result, Span


def read(content: str) -> Iterator[Result]:
    for row, line in enumerate(content.split("\n"), 1):
        if line.strip():
            data = json.loads(line)
            opinions = [_opinion(data["text"], opinion) for opinion in data["opinions"]]
            yield Result(data["text"], opinions, row=row, convention=data.get("convention"))


def _opinion(text: str, data: dict[str, Any]) -> Opinion:
    aspect, expression = (
        Span.of(text, span["start"], span["end"]) if span else None
        for span in (data.get("aspect"), data.get("expression"))
    )
    label = data.get("polarity")
    return Opinion(
        aspect,
        expression,
        None if label is None else polarity(label),
        category=data.get("category"),
        unlabelled=frozenset(part for part in PARTS if part not in data),
    )

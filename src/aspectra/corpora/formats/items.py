"""The JSON objects of a file that people or their tools wrote."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from aspectra.corpora.notes import Note, quoted

Item = dict[str, Any]
Rows = list[tuple[int, Any]]

_GAP = re.compile(r"\s*")


def parse(content: str) -> Rows:
    """The values of JSON Lines with their lines, or those of a JSON list with their places."""
    decoder = json.JSONDecoder()
    rows: Rows = []
    line, start, end = 1, 0, 0
    while (gap := _GAP.match(content, end)) and gap.end() < len(content):
        line += content.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(content, start)
        except json.JSONDecodeError as error:
            at = line if content[start] == "{" else error.lineno  # a cut line runs into the next
            raise ValueError(f"line {at} is not valid JSON ({error.msg})") from None
        rows.append((line, value))
    if len(rows) == 1 and isinstance(rows[0][1], list):
        return list(enumerate(rows[0][1], 1))
    return rows


def each[T](rows: Iterable[tuple[int, Any]], read: Callable[[int, Item], T]) -> Iterator[T | Note]:
    """Read every item, so that all the bad rows of a file can be named at once."""
    for row, item in rows:
        try:
            yield read(row, expect(item, dict, "a row"))
        except KeyError as error:
            yield Note("refused", row, f"the key {error} is missing")
        except ValueError as error:
            yield Note("refused", row, str(error))
        except TypeError, AttributeError, IndexError:
            yield Note("refused", row, "it is not laid out as docs/data.md shows")


def expect[T](value: object, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        wanted = {"dict": "an object", "list": "a list", "str": "a string"}[kind.__name__]
        raise ValueError(f"{name} must be {wanted}, not {quoted(value)}")
    return value

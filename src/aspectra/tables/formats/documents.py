"""JSON Lines and JSON, a record at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from aspectra.errors import AspectraError
from aspectra.tables.cells import DamagedRow, as_text, flatten
from aspectra.tables.names import spelled
from aspectra.tables.source import MAX_ROW, Source

Record = dict[str, str] | DamagedRow

_DECODER = json.JSONDecoder(strict=False)  # a raw tab or line break in a string is only text
_BETWEEN = re.compile(r"[\s,]*")
_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:[{"\]\[]|null)|\{\s*")')
_FAULTS = (ValueError, RecursionError)


def is_lines(head: str, strings: bool) -> bool:
    """Whether most of the first lines are each an object or, if `strings`, a string."""
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    whole = sum(isinstance(_parsed(line), (dict, str) if strings else dict) for line in lines)
    return 2 * whole >= len(lines) > 1 and lines[0].lstrip()[:1] != "[" and lines[0].strip() != "{"


def is_document(head: str) -> bool:
    return bool(_DOCUMENT.match(head))


def read_lines(lines: Iterable[str]) -> Iterator[Record]:
    for place, line in enumerate(lines, 1):
        if line.strip() and not line.startswith(("//", "```")):
            try:
                yield _record(_DECODER.decode(line.strip().removesuffix(",")))
            except _FAULTS:
                yield DamagedRow(line.rstrip("\r\n"), f"line {place} is not valid JSON")


def read_document(pieces: Iterator[str], source: Source) -> Iterator[Record]:
    """The items of a list, the list inside an object, or objects one after another."""
    try:
        for value, listed in _values(pieces, source):
            yield from map(_record, [value] if listed else _unwrapped(value))
    except _FAULTS as error:
        near = ""
        if isinstance(error, json.JSONDecodeError):
            near = f" ({error.msg}, near {error.doc[max(error.pos - 30, 0) : error.pos + 30]!r})"
        raise AspectraError(
            f"{source.name} is not valid JSON{near or ' (it is nested too deeply)'}. "
            "Mend it, or export it again."
        ) from error


def _values(pieces: Iterator[str], source: Source) -> Iterator[tuple[Any, bool]]:
    """Each value at the top, or in a list at the top, and whether it is in that list."""
    text, at, listed, ended = "", 0, False, False
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if text[at : at + 1] == ("]" if listed else "["):
            listed, at = not listed, at + 1
            continue
        if ended and at == len(text) and not listed:
            return
        try:
            value, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            # A value that is merely cut short fails at its very end, or in an open string.
            if ended or (error.pos < len(text) - 20 and "Unterminated" not in error.msg):
                raise
        else:
            if end < len(text) or ended:
                at = end
                yield value, listed
                continue
        parts, wanted = [text[at:]], len(text) - at  # doubling keeps a long value linear
        if wanted > 16 * MAX_ROW:  # one object may hold all the rows
            raise source.too_long()
        while wanted >= 0 and not ended:
            parts.append(piece := next(pieces, ""))
            wanted, ended = wanted - len(piece), not piece
        text, at = "".join(parts), 0


def _unwrapped(value: Any) -> list[Any]:
    """The records in `{"reviews": [...]}`, or in the columns that pandas writes."""
    if not isinstance(value, dict) or not value:
        return [value]
    parts = list(value.values())
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if all(key.isdigit() for key in parts[0]):
            return [{name: cells[key] for name, cells in value.items()} for key in parts[0]]
        if len(parts) > 1:
            return parts
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    if any(isinstance(part, str) and _names_review(key) for key, part in value.items()):
        return [value]
    lists = [part for part in parts if isinstance(part, list) and part]
    if records := [part for part in lists if isinstance(part[0], dict)]:
        return max(records, key=len)
    if len(lists) == len(parts) and len({len(part) for part in lists}) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    return max([[value], *lists, *(_unwrapped(p) for p in parts if isinstance(p, dict))], key=len)


def _names_review(key: str) -> bool:
    """Narrower than a column's name: the envelope of an API has a `message` of its own."""
    return spelled(key).removeprefix("review ") in ("text", "content", "body", "review", "comment")


def _record(value: Any) -> dict[str, str]:
    if isinstance(value, dict):
        return flatten(value)
    return {} if value is None else {"text": as_text(value)}


def _parsed(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except _FAULTS:
        return None

"""Results as a flat table, with a line for each opinion, and back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args

from aspectra.records import Opinion, Polarity, Result, Span, Status
from aspectra.tables.cells import Value, as_text, number
from aspectra.tables.dates import DateOrder, is_ambiguous, readings, usual_order

MAX_REPEATED = 32_767
"""A longer text stands only on the first line of its row, so that size stays linear."""

_FRONT = ("row", "status", "aspect", "expression", "polarity", "confidence", "theme")
_OFFSETS = ("aspect_start", "aspect_end", "expression_start", "expression_end")
_OF_OPINION = ("category", "column")
_OF_RESULT = ("error", "convention")
_KNOWN_META = ("rating", "date", "id")
_OWN = frozenset({*_FRONT, "text", *_OFFSETS, *_OF_OPINION, *_OF_RESULT})
_PREFIX = "meta."
_SURROGATE = re.compile("[\ud800-\udfff]")

TYPES: dict[str, type] = {
    **dict.fromkeys(("row", *_OFFSETS), int),
    **dict.fromkeys(("confidence", "rating"), float),
}
"""Every other column is text."""


def to_rows(results: Iterable[Result]) -> list[dict[str, Value]]:
    """A dictionary for each opinion, and for each result that has none: the lines of the CSV."""
    results = list(results)
    header = find_header(results)
    return [dict(zip(header, line, strict=True)) for line in to_lines(results, header)]


def to_columns(results: Iterable[Result]) -> dict[str, list[Value]]:
    """The same table as `to_rows` by column, from which Polars infers types without fail."""
    results = list(results)
    header = find_header(results)
    lines = list(to_lines(results, header))
    return {name: [line[place] for line in lines] for place, name in enumerate(header)}


def find_header(results: Iterable[Result]) -> list[str]:
    """The columns that every table has, and those that these results need."""
    used: set[str] = set()
    keys: dict[str, Any] = {}
    for result in results:
        keys |= result.meta
        used.update(name for name in _OF_RESULT if getattr(result, name))
        used.update(name for name in _OF_OPINION for o in result.opinions if getattr(o, name))
    return [
        *_FRONT,
        *(name for name in _OF_OPINION if name in used),
        *(key for key in _KNOWN_META if key in keys),
        *(_column(key) for key in keys if key not in _KNOWN_META),
        "text",
        *_OFFSETS,
        *(name for name in _OF_RESULT if name in used),
    ]


def to_lines(results: Iterable[Result], header: Sequence[str]) -> Iterator[list[Value]]:
    for place, result in enumerate(results, 1):
        cells: dict[str, Value] = {
            _column(key): _encodable(as_text(value)) for key, value in result.meta.items()
        }
        cells |= {
            "row": place if result.row is None else result.row,
            "status": result.status,
            "rating": number(as_text(result.meta.get("rating"))),
            "text": _encodable(result.text),
            "error": _encodable(result.error),
            "convention": result.convention,
        }
        for own in [_opinion_cells(opinion) for opinion in result.opinions] or [{}]:
            line = cells | own
            yield [line.get(name) for name in header]
            if len(result.text) > MAX_REPEATED:
                cells["text"] = None


def from_lines(lines: Sequence[Mapping[str, str]], order: DateOrder | None) -> list[Result]:
    """The results of lines that share a row number: one, unless tables were put together."""
    results: dict[tuple[str, str], Result] = {}
    long = next((line["text"] for line in lines if len(line["text"]) > MAX_REPEATED), "")
    for line in lines:
        text = line["text"] or long
        key = text, line.get("id", "")
        if key not in results:
            results[key] = Result(
                text,
                status=one_of(line["status"], Status),
                row=int(line["row"]),
                meta=_meta(line, order),
                error=line.get("error") or None,
                convention=line.get("convention") or None,
            )
        if any(line.get(name) for name in ("aspect", "expression", "polarity", "category")):
            confidence = line.get("confidence", "")
            opinion = Opinion(
                _span(text, line, "aspect"),
                _span(text, line, "expression"),
                one_of(line["polarity"], Polarity) if line["polarity"] else None,
                float(confidence.replace(",", ".")) if confidence else None,
                **{name: line.get(name) or None for name in ("theme", *_OF_OPINION)},  # type: ignore[arg-type]
            )
            results[key].opinions.append(opinion)
    return list(results.values())


def one_of(value: str, choices: Any) -> Any:
    if (name := value.strip().lower()) not in get_args(choices):
        raise ValueError(f"{value!r} is not one of {', '.join(get_args(choices))}")
    return name


def _opinion_cells(opinion: Opinion) -> dict[str, Value]:
    cells: dict[str, Value] = {"polarity": opinion.polarity, "confidence": opinion.confidence}
    for name in ("theme", *_OF_OPINION):
        cells[name] = _encodable(getattr(opinion, name))
    for name, span in (("aspect", opinion.aspect), ("expression", opinion.expression)):
        if span:
            cells[name] = _encodable(span.text)
            cells[f"{name}_start"], cells[f"{name}_end"] = span.start, span.end
    return cells


def _span(text: str, line: Mapping[str, str], name: str) -> Span | None:
    words = line[name]
    if not words:
        return None
    start = int(line.get(f"{name}_start") or 0)
    if not text.startswith(words, start):  # a spreadsheet changed the line ends, or a person a cell
        places = [match.start() for match in re.finditer(re.escape(words), text)]
        if not places:
            raise ValueError(f"the {name} {words!r} is not in the text")
        start = min(places, key=lambda place: abs(place - start))
    return Span(words, start, start + len(words))


def _meta(line: Mapping[str, str], order: DateOrder | None) -> dict[str, Any]:
    meta: dict[str, Any] = {
        name.removeprefix(_PREFIX): cell
        for name, cell in line.items()
        if name not in _OWN and (cell or name not in _KNOWN_META)
    }
    if "rating" in meta:
        rating = float(meta["rating"].replace(",", "."))
        meta["rating"] = int(rating) if rating.is_integer() else rating
    if found := readings(meta.get("date", "")):
        if is_ambiguous(found) and not (order or usual_order(meta["date"])):
            raise ValueError(
                f"{meta['date']!r} could have the day or the month first; use YYYY-MM-DD"
            )
        meta["date"] = found.get(order or "dmy", next(iter(found.values()))).isoformat()
    return meta


def _column(key: str) -> str:
    """The column of a key of `meta`, which must not be taken for one of the table's own."""
    return _SURROGATE.sub(
        "\ufffd", _PREFIX + key if key in _OWN or key.startswith(_PREFIX) else key
    )


def _encodable(text: str | None) -> str | None:
    """Half an emoji has no UTF-8 form. What replaces it is as long, so offsets hold."""
    return _SURROGATE.sub("\ufffd", text) if text and not text.isascii() else text

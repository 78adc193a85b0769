"""Write results as JSON Lines, CSV, XLSX or Parquet, and read any of them back."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files import replacing
from aspectra.records import Opinion, Polarity, Result, Span, Status
from aspectra.tables import flat
from aspectra.tables.cells import DamagedRow, Value, n_filled
from aspectra.tables.dates import DateOrder, orders_shown
from aspectra.tables.formats import delimited, parquet, workbook
from aspectra.tables.source import Source
from aspectra.tables.table import peek

JSON_LINES = (".jsonl", ".ndjson")
_FLAT: dict[str, Callable[[Sequence[str], Iterable[Sequence[Value]], Path], None]] = {
    ".csv": delimited.write,
    ".xlsx": workbook.write,
    ".parquet": partial(parquet.write, types=flat.TYPES),
}
_NEEDED = ("row", "status", "text", "aspect", "expression", "polarity")
_FAULTS = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class SavedResults:
    """A file of results, which can be gone through any number of times."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __iter__(self) -> Iterator[Result]:
        return read_results(self.path)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in (*JSON_LINES, *_FLAT):
        raise AspectraError(
            f"The name {path} gives no format. End it in .jsonl, .csv, .xlsx or .parquet."
        )


def to_line(result: Result) -> bytes:
    """A line of JSON Lines. A lone surrogate becomes its JSON escape."""
    line = json.dumps(result.to_dict(), ensure_ascii=False, default=str)
    for mark in "\x85\u2028\u2029":  # some readers end a line at these
        line = line.replace(mark, f"\\u{ord(mark):04x}")
    return line.encode(errors="backslashreplace") + b"\n"


def from_line(line: str | bytes) -> Result:
    data = json.loads(line)
    return Result(
        data["text"],
        [_opinion(data["text"], opinion) for opinion in data["opinions"]],
        status=flat.one_of(data.get("status", "ok"), Status),
        row=data.get("row"),
        meta=dict(data.get("meta") or {}),
        error=data.get("error"),
        convention=data.get("convention"),
    )


def write_results(results: Iterable[Result], path: str | PathLike[str]) -> None:
    """Write results in the format that the name ends in. The file appears only when whole."""
    path = Path(path)
    check_format(path)
    with replacing(path) as draft:
        if path.suffix.lower() in JSON_LINES:
            with draft.open("wb") as file:
                file.writelines(map(to_line, results))
            return
        with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
            # The header is known only after the last result, so they are gone through twice.
            if not isinstance(results, Sequence | SavedResults):
                write_results(results, spool := Path(scratch, "results.jsonl"))
                results = SavedResults(spool)
            header = flat.find_header(results)
            _FLAT[path.suffix.lower()](header, flat.to_lines(results, header), draft)


def read_results(path: str | PathLike[str]) -> Iterator[Result]:
    """The results in a file that `write_results` wrote, even if it has since been sorted."""
    source = Source(Path(path))
    if source.head.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] in (b"{", b""):
        source.encoding = "utf-8"
        return _read_json_lines(source)
    return _read_flat(source)


def _read_json_lines(source: Source) -> Iterator[Result]:
    for place, line in enumerate(source.lines(source.text()), 1):
        if line.strip():
            try:
                yield from_line(line)
            except _FAULTS as error:
                raise _not_results(source, f"line {place}", error) from error


def _read_flat(source: Source) -> Iterator[Result]:
    where = "its header"
    try:
        lines: Iterable[dict[str, str]] = list(_lines(source)) if source.is_pipe else _lines(source)
        in_order, date_order = _survey(lines)
        lines = lines if source.is_pipe else _lines(Source(source.path))
        if not in_order:
            lines = sorted(lines, key=lambda line: int(line["row"]))
        for row, group in groupby(lines, key=lambda line: line["row"]):
            where = f"row {row}"
            yield from flat.from_lines(list(group), date_order)
    except _FAULTS as error:
        raise _not_results(source, where, error) from error


def _survey(lines: Iterable[dict[str, str]]) -> tuple[bool, DateOrder | None]:
    """What a spreadsheet may have changed: whether rows are in order, and how dates are spelled."""
    in_order, last = True, 0
    dates: set[str] = set()
    for line in lines:
        in_order, last = in_order and last <= int(line["row"]), int(line["row"])
        dates.add(line.get("date", ""))
    orders = set(orders_shown(dates))
    return in_order, orders.pop() if len(orders) == 1 else None


def _lines(source: Source) -> Iterator[dict[str, str]]:
    if source.head.startswith(parquet.MAGIC):
        yield from parquet.read(source)
        return
    if source.head.startswith(workbook.MAGIC):
        rows = workbook.read_written(workbook.Workbook(source))
    else:
        top, lines = peek(source.lines(source.text()), 1)
        dialect = delimited.sniff(top, _NEEDED.__contains__)
        rows = map(_unguarded, delimited.read(lines, dialect, source.name))
    header = next(rows, [])
    for name in _NEEDED:
        if name not in header:
            raise KeyError(name)
    for row in filter(n_filled, rows):
        yield dict(zip(header, row + [""] * len(header), strict=False))


def _unguarded(row: list[str]) -> list[str]:
    if isinstance(row, DamagedRow):
        raise ValueError(row.fault)
    return [delimited.unguarded(cell) for cell in row]


def _opinion(text: str, data: dict[str, Any]) -> Opinion:
    aspect, expression = (
        Span.of(text, span["start"], span["end"]) if span else None
        for span in (data.get("aspect"), data.get("expression"))
    )
    polarity = data.get("polarity") and flat.one_of(data["polarity"], Polarity)
    rest: dict[str, Any] = {
        name: data.get(name) for name in ("confidence", "theme", "category", "column")
    }
    return Opinion(aspect, expression, polarity, **rest)


def _not_results(source: Source, where: str, error: Exception) -> AspectraError:
    cause = f"there is no {error}" if isinstance(error, KeyError) else str(error)[:160]
    return AspectraError(
        f"{source.name} cannot be read as results (in {where}, {cause}). "
        "Give a file that 'aspectra analyze -o' wrote."
    )

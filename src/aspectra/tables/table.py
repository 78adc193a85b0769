"""Any file as a header and rows of text cells."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Literal

from aspectra.errors import AspectraError
from aspectra.tables import names
from aspectra.tables.cells import DamagedRow, n_filled, number
from aspectra.tables.formats import delimited, documents, parquet, workbook
from aspectra.tables.header import DEPTH, find_header
from aspectra.tables.source import Source

Format = Literal["csv", "json", "jsonl", "text"]
SAMPLE = 1_000
"""Columns are recognised from this many rows."""


@dataclass
class Table:
    """A file that is being read. Its rows can be gone through once."""

    source: Source
    header: list[str]
    rows: Iterator[list[str]]
    """Each as wide as the header, but for a `DamagedRow`."""
    captions: list[str] = field(default_factory=list)
    """The second header row of a survey, such as the wording of its questions."""
    sheet: str | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    """How many lines of each kind were passed over so far, as they are no rows of data."""


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    format: Format | None = None,
    expect: Collection[str] = (),
) -> Table:
    """Open a CSV, workbook, JSON, Parquet or text file, gzipped or not; `-` is standard input.

    Args:
        sheet: The sheet of a workbook; by default the one with reviews.
        encoding: The encoding of a text file; by default detected.
        format: The kind of a text file; by default told from its name and content.
        expect: Names that the header has, which help to find it.
    """
    source = Source(Path(path), encoding)
    expected = {names.spelled(name) for name in expect} - {""}

    def is_known(cell: str) -> bool:
        return len(cell) < 300 and (names.names_text(cell) or names.spelled(cell) in expected)

    if source.head.startswith(workbook.MAGIC):
        return _from_workbook(source, sheet, is_known)
    if sheet is not None:
        raise AspectraError(f"{source.name} is not a workbook, so it has no sheet. Drop --sheet.")
    if source.head.startswith(parquet.MAGIC):
        return _from_records(source, parquet.read(source))
    if not source.head and not source.is_pipe:
        raise AspectraError(f"{source.name} is empty. Export it again.")
    first, pieces = peek(source.text(), 1)
    head = "".join(first)
    format = format or _format(source.suffix, head)
    if format == "json":
        return _from_records(source, documents.read_document(pieces, source))
    lines = source.lines(pieces)
    if format == "jsonl":
        return _from_records(source, documents.read_lines(lines))
    if format != "text":
        top, lines = peek(lines, 300)
        if separator := top and delimited.declared(top[0]):
            top, lines = peek(islice(lines, 1, None), 300)
        dialect = delimited.sniff(top, is_known, separator or delimited.SEPARATORS)
        # Without a telling file name, only a header makes a table of lines of text.
        header = delimited.read(iter(top[:DEPTH]), dialect, source.name)
        cells = chain.from_iterable(islice(header, DEPTH if dialect.width > 1 else 1))
        if format == "csv" or dialect.separator == "\t" or any(map(is_known, cells)):
            return _from_grid(source, delimited.read(lines, dialect, source.name), is_known)
    rows = ([text] if (text := line.rstrip("\r\n")) else [] for line in lines)
    return Table(source, ["text"], _data(rows, 1, None, Counter()))


def peek[Item](items: Iterator[Item], count: int) -> tuple[list[Item], Iterator[Item]]:
    """The first items, and all the items."""
    first = list(islice(items, count))
    return first, chain(first, items)


def _format(suffix: str, head: str) -> Format | None:
    if documents.is_lines(head, strings=suffix not in (".csv", ".tsv", ".txt")):
        # One column of quoted cells under its name is a CSV file.
        return None if not suffix and names.names_text(head.split("\n", 1)[0]) else "jsonl"
    if suffix in (".jsonl", ".ndjson"):
        opening = head.lstrip().split("\n", 1)[0].strip()
        return "json" if opening == "{" or opening.startswith("[") else "jsonl"
    if suffix == ".json" or documents.is_document(head):
        return "json"
    return "csv" if suffix in (".csv", ".tsv", ".tab") else None


def _from_records(source: Source, records: Iterator[documents.Record]) -> Table:
    """Keys that differ only in case or spacing are one column, unless a record has both."""
    first, records = peek(records, SAMPLE)
    columns: dict[str, int] = {}
    header: list[str] = []
    spellings: dict[str, int] = {}
    for record in first:
        for key in record if isinstance(record, dict) else ():
            if key not in columns:
                same = spellings.setdefault(names.spelled(key), len(header))
                if same == len(header) or header[same] in record:
                    same = len(header)
                    header.append(key)
                columns[key] = same
    if first and not any(isinstance(record, dict) for record in first):
        raise AspectraError(
            f"No line of {source.name} is valid JSON. If it is another kind of file, "
            "say which with --format."
        )
    header = header or ["text"]

    def rows() -> Iterator[list[str]]:
        for record in records:
            if isinstance(record, DamagedRow):
                yield record
                continue
            row = [""] * len(header)
            for key, cell in record.items():
                column = columns[key] if key in columns else spellings.get(names.spelled(key))
                if column is not None:
                    row[column] = cell
            yield row

    return Table(source, header, rows())


def _from_workbook(source: Source, sheet: str | None, is_known: Callable[[str], bool]) -> Table:
    book = workbook.Workbook(source)
    if sheet is None and len(book.sheets) > 1:
        tops = {name: list(islice(book.rows(name), 100)) for name in book.sheets}
        used = [name for name, top in tops.items() if any(map(n_filled, top))]
        named = [
            name for name in used if any(map(is_known, find_header(tops[name], is_known).names))
        ]
        choices = named or used
        if len(choices) > 1:
            raise AspectraError(
                f"{source.name} has several sheets that may hold the reviews: "
                f"{', '.join(choices)}. Choose one with --sheet."
            )
        sheet = choices[0] if choices else None
    sheet = sheet or next(iter(book.sheets), "")
    table = _from_grid(source, book.rows(sheet), is_known)
    table.sheet = sheet
    return table


def _from_grid(source: Source, rows: Iterator[list[str]], is_known: Callable[[str], bool]) -> Table:
    top, rows = peek(rows, SAMPLE)
    header = find_header(top, is_known)
    skipped = Counter(
        {
            "title": sum(bool(n_filled(row)) for row in top[: header.start]),
            "extra header": max(header.end - header.start - 1, 0),
        }
    )
    repeat = top[header.start] if header.end else None
    data = _data(islice(rows, header.end, None), len(header.names), repeat, skipped)
    return Table(source, header.names, data, header.captions, skipped=skipped)


def _data(
    rows: Iterable[list[str]], width: int, header: list[str] | None, skipped: Counter[str]
) -> Iterator[list[str]]:
    blanks = 0
    for row in rows:
        if not row or (width > 1 and (row == ["```"] or not any(map(str.strip, row)))):
            blanks += 1
        elif width > 1 and row == header:
            skipped["extra header"] += 1
        elif width > 1 and _is_total(row):
            skipped["total"] += 1
        else:
            if width == 1:  # there a blank line is a blank review, and must keep its place
                yield from ([""] for _ in range(blanks))
            else:
                skipped["blank"] += blanks
            blanks = 0
            yield row if isinstance(row, DamagedRow) else (row + [""] * width)[:width]


def _is_total(row: list[str]) -> bool:
    label, *rest = (cell for cell in row if cell.strip())
    name = label.strip(" :").lower()
    # "Average" is also a review, but then its rating is in whole or half stars.
    is_mean = name in ("average", "mean", "avg") and any((number(cell) or 0) % 0.5 for cell in rest)
    is_sum = name in ("total", "totals", "grand total")
    return (is_sum or is_mean) and all(number(cell) is not None for cell in rest)

"""The rows of any export as records that are ready to analyse."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

from aspectra.errors import AspectraError
from aspectra.records import Result
from aspectra.tables.cells import DamagedRow, is_missing
from aspectra.tables.columns import NONE, Layout, find_columns, look_up
from aspectra.tables.dates import (
    DateOrder,
    has_year_first,
    is_ambiguous,
    orders_shown,
    readings,
    usual_order,
)
from aspectra.tables.ratings import parse_rating
from aspectra.tables.table import SAMPLE, Table, peek, read_table

_JOIN = "\n\n"


class Review(NamedTuple):
    record: Result
    starts: tuple[tuple[str, int], ...] = ()
    """Where each column begins in the text, when there are several."""

    def placed(self, result: Result) -> Result:
        """The result, with each opinion naming the column that it stands in."""
        if not self.starts:
            return result
        opinions = [
            replace(opinion, column=self._column_at(opinion.anchor.start))
            if opinion.anchor
            else opinion
            for opinion in result.opinions
        ]
        return replace(result, opinions=opinions)

    def _column_at(self, offset: int) -> str:
        return next(name for name, start in reversed(self.starts) if start <= offset)


class Reviews:
    """An export whose columns have been found. It gives a `Review` for each row, once."""

    def __init__(self, path: str | PathLike[str], layout: Layout) -> None:
        self._path, self._layout = path, layout
        self.table = self._open()
        # The sample is only for choosing columns, and a pipe should not wait for it in vain.
        count = SAMPLE if len(self.table.header) > 1 else 0
        self._sample, self._rows = peek(self.table.rows, count)
        self.columns = find_columns(self.table, self._sample, layout)
        self._places = {name: place for place, name in enumerate(self.table.header)}
        self._order = layout.date_order
        self._unread: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._kept = {self.key(name): self._places[name] for name in self.columns.keep}
        found = self.columns
        read = {*found.text, found.title, found.rating, found.date, found.id, *found.keep}
        self._reads_all = read.issuperset(self.table.header)
        if not layout.date_order and has_year_first(self._dates(self._sample)):
            raise AspectraError(
                f"The dates in column {found.date!r} of {self.table.source.name} seem to begin "
                "with a year of two digits. Write it in full, or give --date-column none."
            )
        for cell in self._dates(self._sample):  # ask before the work begins, not during it
            self._date(cell)

    def __iter__(self) -> Iterator[Review]:
        texts = [name for name in (self.columns.title, *self.columns.text) if name]
        for place, row in enumerate(self._rows, 1):
            if isinstance(row, DamagedRow):
                meta = self._meta([""] * len(self._places), place)
                line = row[0] if self._reads_all else ""  # it may hold a name or an address
                yield Review(Result(line, status="error", row=place, meta=meta, error=row.fault))
                continue
            text, starts = row[self._places[texts[0]]], []
            if len(texts) > 1:
                text = ""
                for name in texts:
                    if (cell := row[self._places[name]]).strip():
                        text += _JOIN if text else ""
                        starts.append((name, len(text)))
                        text += cell
            if "\ufffd" in text:
                self._unread["text"] += 1
            yield Review(Result(text, row=place, meta=self._meta(row, place)), tuple(starts))

    def key(self, column: str) -> str:
        """The key of `Result.meta` under which a kept column's cells stand."""
        name = look_up(self.table, column)
        chosen = {"rating": self.columns.rating, "date": self.columns.date, "id": self.columns.id}
        return f"{name} (kept)" if chosen.get(name, name) != name else name

    def count(self) -> int | None:
        """The number of rows, from a pass of its own; None for a pipe."""
        return None if self.table.source.is_pipe else sum(1 for _ in self._open().rows)

    def describe(self) -> str:
        """What was chosen, in a line."""
        columns = self.columns
        chosen = {
            "sheet": [self.table.sheet],
            "text": columns.text,
            "title": [columns.title],
            "rating": [columns.rating],
            "date": [columns.date],
            "id": [columns.id],
            "kept": columns.keep,
        }
        parts = [
            f"{role} {' + '.join(map(repr, names))}" for role, names in chosen.items() if any(names)
        ]
        if self._order:
            parts.append("day before month" if self._order == "dmy" else "month before day")
        return f"{self.table.source.name}: {', '.join(parts)}"

    def notes(self) -> list[str]:
        """What was passed over or not understood in the rows read so far."""
        notes = []
        if skipped := [f"{count:,} {kind}" for kind, count in self.table.skipped.items() if count]:
            notes.append(f"Lines that are not counted as rows: {', '.join(skipped)}.")
        for role, example in self._examples.items():
            notes.append(
                f"Cells that are no {role}, and were left blank: {self._unread[role]:,}, "
                f"such as {example}."
            )
        if self._unread["text"]:
            notes.append(
                f"Rows with an unreadable character (\ufffd): {self._unread['text']:,}. "
                "If the file shows none, name its encoding with --encoding."
            )
        return notes

    def stamp(self) -> object:
        """Changes when the file or the choice of its columns does."""
        # A pipe has no size or time, but a saved result is only ever used for the very same row.
        stat = None if self.table.source.is_pipe else self.table.source.path.stat()
        return stat and (stat.st_size, stat.st_mtime_ns), self.columns

    def _open(self) -> Table:
        layout = self._layout
        named = [*layout.text, layout.title, layout.rating, layout.date, layout.id, *layout.keep]
        return read_table(
            self._path,
            sheet=layout.sheet,
            encoding=layout.encoding,
            format=layout.format,
            expect=[name for name in named if name and name.lower() != NONE],
        )

    def _meta(self, row: list[str], place: int) -> dict[str, Any]:
        meta: dict[str, Any] = {}
        columns = self.columns
        for role, name in (("rating", columns.rating), ("date", columns.date), ("id", columns.id)):
            cell = row[self._places[name]].strip() if name else ""
            if role == "id" or is_missing(cell):
                value: object = cell if role == "id" and cell else None
            elif (value := parse_rating(cell) if role == "rating" else self._date(cell)) is None:
                self._unread[role] += 1
                self._examples.setdefault(role, f"{cell[:40]!r} in row {place}")
            if value is not None:
                meta[role] = value
        for key, column in self._kept.items():
            if key not in ("rating", "date", "id"):
                meta[key] = row[column].strip()
        return meta

    def _date(self, cell: str) -> str | None:
        found = readings(cell)
        if is_ambiguous(found):
            self._order = self._order or self._find_order(cell)
            return found[self._order].isoformat()
        return next((day.isoformat() for day in found.values()), None)

    def _find_order(self, cell: str) -> DateOrder:
        orders = set(orders_shown(self._dates(self._sample)))
        if (
            not orders and not self.table.source.is_pipe
        ):  # a sorted file may show its order only far down
            again = self._open()
            orders.update(peek(iter(orders_shown(self._dates(again.rows))), 1)[0])
            again.source.close()
        if not orders and (usual := usual_order(cell)):
            return usual
        if len(orders) != 1:
            raise AspectraError(
                f"In column {self.columns.date!r} of {self.table.source.name}, {cell!r} could have "
                f"the day or the month first{', and other rows have both' if orders else ''}. "
                "Say which with --date-order dmy or --date-order mdy."
            )
        return orders.pop()

    def _dates(self, rows: Iterable[list[str]]) -> Iterator[str]:
        if self.columns.date:
            place = self._places[self.columns.date]
            yield from (row[place] for row in rows if not isinstance(row, DamagedRow))


def read_reviews(path: str | PathLike[str], layout: Layout | None = None) -> Reviews:
    """Open an export in any format and find its columns; `-` is standard input."""
    return Reviews(path, layout or Layout())

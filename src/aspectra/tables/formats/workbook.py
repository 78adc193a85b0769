"""Excel and OpenDocument workbooks in; XLSX out."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aspectra.errors import AspectraError, did_you_mean
from aspectra.tables.cells import Value, as_text
from aspectra.tables.source import MAX_RATIO, SMALL, Source

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_LINES = 1_048_576
MAX_CELL = 32_767
"""In UTF-16 units, as Excel counts."""
SHEET = "Opinions"
CONTINUED = "continued"
"""The status of a line that holds the rest of the over-long cells above it."""
_WIDTHS = {"text": 80, "aspect": 22, "expression": 28, "theme": 20}


class Workbook:
    def __init__(self, source: Source) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        self._name = source.name
        # The last two are what zipfile makes of a damaged version number or part name.
        self._faults = (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError)
        with source.seekable() as file:
            try:
                if source.head.startswith(MAGIC[0]):
                    size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
                    if size > max(SMALL, MAX_RATIO * file.seek(0, 2)):
                        raise source.too_packed()
                file.seek(0)
                self._book = CalamineWorkbook.from_filelike(file)
            except self._faults as error:
                raise self._unreadable(error) from error
        shown = SheetVisibleEnum.Visible
        self.sheets = [sheet.name for sheet in self._book.sheets_metadata if sheet.visible == shown]

    def rows(self, name: str) -> Iterator[list[str]]:
        names = self._book.sheet_names
        if name not in names:
            raise AspectraError(
                f"{self._name} has no sheet {name!r}. Its sheets are {', '.join(names)}."
                + did_you_mean(name, names)
            )
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        except self._faults as error:
            raise self._unreadable(error) from error
        return ([as_text(cell) for cell in row] for row in (sheet.iter_rows() if sheet.end else ()))

    def _unreadable(self, error: Exception) -> AspectraError:
        return AspectraError(
            f"{self._name} cannot be read as a workbook ({error}). Save it again as XLSX or CSV "
            "without a password; if it is a ZIP archive, unpack it."
        )


def write(header: Sequence[str], rows: Iterable[Sequence[Value]], path: Path) -> None:
    """Write the rows, going on in a new line when a cell is full and a new sheet when that is."""
    from xlsxwriter import Workbook as Writer
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        book = Writer(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same results, the same bytes
        bold, day = book.add_format({"bold": True}), book.add_format({"num_format": "yyyy-mm-dd"})

        def new_sheet() -> Any:
            count = len(book.worksheets())
            sheet = book.add_worksheet(f"{SHEET} {count + 1}" if count else SHEET)
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(header):
                sheet.set_column(column, column, _WIDTHS.get(name, max(12, min(len(name) + 3, 40))))
                sheet.write_string(0, column, name, bold)
            sheet.autofilter(0, 0, MAX_LINES - 1, len(header) - 1)
            return sheet

        sheet, place = new_sheet(), 1
        for line in (line for row in rows for line in _lines(header, row)):
            if place == MAX_LINES:
                sheet, place = new_sheet(), 1
            for column, value in enumerate(line):
                if header[column] == "date" and (when := _day(value)):
                    sheet.write_datetime(place, column, when, day)
                elif value and isinstance(value, str):
                    sheet.write_string(place, column, value)  # never a formula or a link
                elif isinstance(value, int | float):
                    sheet.write_number(place, column, value)
            place += 1
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


def _day(value: Value) -> date | None:
    try:
        day = date.fromisoformat(str(value))
    except ValueError:
        return None
    return day if day.year > 1900 and day.isoformat() == value else None


def _lines(header: Sequence[str], row: Sequence[Value]) -> Iterator[Sequence[Value]]:
    step = MAX_CELL // 2
    long = {
        column: value
        for column, value in enumerate(row)
        if isinstance(value, str)
        and len(value) > step
        and len(value.encode("utf-16-le")) > 2 * MAX_CELL
    }
    yield [long[i][:step] if i in long else value for i, value in enumerate(row)] if long else row
    for start in range(step, max(map(len, long.values()), default=0), step):
        line: list[Value] = [long.get(i, "")[start : start + step] for i in range(len(row))]
        line[header.index("row")] = row[header.index("row")]
        line[header.index("status")] = CONTINUED
        yield line


def read_written(book: Workbook) -> Iterator[list[str]]:
    """The header and rows that `write` was given. An analyst's own sheets are passed over."""
    names = [name for name in book.sheets if name.rstrip(" 0123456789") == SHEET] or book.sheets[:1]
    held: list[str] = []
    for index, name in enumerate(names):
        rows = book.rows(name)
        header = next(rows, [])
        held = held if index else header
        status = header.index("status") if "status" in header else None
        for row in rows:
            if status is not None and row[status] == CONTINUED:
                held = [
                    cell if column in ("row", "status") else cell + more
                    for column, cell, more in zip(header, held, row, strict=True)
                ]
            else:
                yield held
                held = row
    yield held

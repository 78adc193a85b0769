"""CSV and its kin, read so that a stray quote or comma costs at most its own row."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.tables.cells import DamagedRow, Value, n_filled, number
from aspectra.tables.source import MAX_ROW

SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\udfff"  # decoded text never has a lone surrogate
_DECLARED = re.compile(r'"?sep=(.)"?[,;]*\r?\n?', re.IGNORECASE)
# A spreadsheet runs a cell that starts like this. Quotes count, so that a guard can be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Dialect:
    separator: str = _NO_SEPARATOR
    width: int = 1
    padded: bool = False
    """Whether a space follows each separator."""


def declared(line: str) -> str | None:
    """The separator that a first line of `sep=;` gives."""
    match = _DECLARED.fullmatch(line)
    return match[1] if match else None


def sniff(
    lines: Sequence[str], is_known: Callable[[str], bool], separators: str = SEPARATORS
) -> Dialect:
    """The separator that best gives a header with a known name, and rows as wide as it."""
    best, best_score = Dialect(), (False, 0.0, 0)
    alone = is_known(next((line for line in lines if line.strip()), "").strip('"\r\n'))
    for separator in separators:
        rows = [row for row in _loosely(lines, separator) if n_filled(row)]
        wide = [row for row in rows[:30] if len(row) > 1]
        if not wide:
            continue
        named = [row for row in wide if any(map(is_known, row)) and max(map(len, row)) < 300]
        named.sort(key=lambda row: is_padded(row) or any(number(cell) is not None for cell in row))
        width = Counter(_width(row) for row in rows if len(row) > 1).most_common(1)[0][0]
        header = next((row for row in named + wide if len(row) >= width), (named or wide)[0])
        share = sum(_width(row) == len(header) for row in rows) / len(rows)
        padded = is_padded(header)
        numbered = any(number(cell) is not None for row in wide for cell in row)
        # Under a lone name, or with spaces after them, commas are most likely the writers' own.
        prose = separator in ",;" and (alone or padded) and not numbered
        if header in named:
            fits = not (prose and padded) or header is rows[0] or share > 0.8
        else:
            fits = share > 0.6 and not prose and not (alone and padded)
        score = (header in named, share, len(header))
        if fits and score > best_score:
            best, best_score = Dialect(separator, len(header), padded), score
    return best


def is_padded(row: list[str]) -> bool:
    """Whether a space follows each separator, as one does each comma of a sentence."""
    return len(row) > 1 and all(cell[:1] == " " for cell in row[1:])


def _width(row: list[str]) -> int:
    """The number of cells, but for those that an unquoted comma cut from a sentence."""
    return len(row) if is_padded(row) else 1 + sum(cell[:1] != " " for cell in row[1:])


def _loosely(lines: Sequence[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(AspectraError):
        for row in islice(read(iter(lines), Dialect(separator, 0), ""), 200):
            rows.append(row)
    return rows


def read(lines: Iterator[str], dialect: Dialect, name: str) -> Iterator[list[str]]:
    """Every row. A quote that is never properly closed ends with its own line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    again: deque[str] = deque()
    taken: list[str] = []
    reread = 0

    def take() -> str | None:
        line = again.popleft() if again else next(lines, None)
        if line is not None:
            taken.append(line)
        return line

    while True:
        reader = csv.reader(
            iter(take, None),
            delimiter=dialect.separator,
            skipinitialspace=dialect.padded,
            strict=True,
        )
        try:
            for row in reader:
                if len(taken) > 1 and _are_rows(taken, dialect):
                    break
                yield _fitted(row, taken, dialect) if len(row) > dialect.width else row
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        reread += len(taken) - 1
        if reread > 5_000_000:
            raise AspectraError(f"{name} has too many unclosed quotes. Export it again.")
        again.extendleft(reversed(taken[1:]))
        del taken[1:]
        yield _fitted(_split(taken[0], dialect), taken, dialect)
        taken.clear()


def _are_rows(lines: list[str], dialect: Dialect) -> bool:
    """Whether the lines of one quoted row are whole rows, which two stray quotes have joined."""
    rows = [line.split(dialect.separator) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) != max(dialect.width, 2) for row in rows):
        return False
    return any(
        all(len(cell) < 40 and re.fullmatch(r"\S*\d[\S ]*\s*", cell) for cell in column)
        and not any('"' in cell for cell in column)
        for column in zip(*rows, strict=True)
    )


def _split(line: str, dialect: Dialect) -> list[str]:
    """The cells of one line, in which a quote is text unless it wraps a whole cell."""
    cells: list[str] = []
    parts = line.rstrip("\r\n").split(dialect.separator)
    closers = deque(index for index, part in enumerate(parts) if part.rstrip().endswith('"'))
    start = 0
    while start < len(parts):
        while closers and closers[0] < start:
            closers.popleft()
        first = parts[start].lstrip() if dialect.padded else parts[start]
        spare = len(parts) - start + len(cells) - dialect.width
        if first[:1] == '"' and closers and (closers[0] - start <= spare or not dialect.width):
            end = closers[0] + 1
            cell = dialect.separator.join(parts[start:end]).strip()
            cells.append(cell[1:-1].replace('""', '"').replace('\\"', '"'))
            start = end
        else:
            cells.append(first)
            start += 1
    return cells


def _fitted(row: list[str], lines: list[str], dialect: Dialect) -> list[str]:
    """The row at the header's width, if its surplus is blank or was cut from a sentence."""
    if not dialect.width or not n_filled(row[dialect.width :]):
        return row
    groups: list[list[str]] = []
    for cell in row:
        if groups and cell[:1] == " ":
            groups[-1].append(cell)
        else:
            groups.append([cell])
    if len(groups) == dialect.width:
        return [dialect.separator.join(group) for group in groups]
    return DamagedRow(
        "".join(lines).rstrip("\r\n"),
        f"the row has {len(row)} cells and the header {dialect.width}; "
        f"put quotes around each cell that has {dialect.separator!r} in it",
    )


def write(header: Sequence[str], rows: Iterable[Sequence[Value]], path: Path) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_guarded, header))
        writer.writerows(map(_guarded, row) for row in rows)


def _guarded(value: Value) -> Value:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and _FORMULA.match(value) and number(value) is None:
        return f"'{value}"
    return value


def unguarded(cell: str) -> str:
    """The cell as it was before `write` kept it from being run as a formula."""
    return cell[1:] if cell[:1] == "'" and _guarded(cell[1:]) == cell else cell

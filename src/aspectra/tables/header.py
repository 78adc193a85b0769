"""Find the header among title rows, second header rows and data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_high

from aspectra.tables import names
from aspectra.tables.cells import DamagedRow, is_missing, n_filled, plain
from aspectra.tables.dates import readings
from aspectra.tables.formats.delimited import is_padded
from aspectra.tables.ratings import parse_rating
from aspectra.text.language import VERDICTS

DEPTH = 30
"""The header is looked for in this many rows."""
_IDENTIFIER = re.compile(r"[A-Za-z]+(?:_\w+|\d+)|0")
_UNIT = re.compile(r"\s*(?:[(\[].*[)\]])?\s*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    captions: list[str]
    """A survey's second header row; blank where there is none."""
    start: int
    """The index of the header's first row."""
    end: int
    """The index of the first row of data."""


def find_header(rows: Sequence[list[str]], is_known: Callable[[str], bool]) -> Header:
    """The header of a table that begins with `rows`. Without one, columns are numbered."""
    filled = [
        (index, row)
        for index, row in enumerate(rows)
        if n_filled(row) and not isinstance(row, DamagedRow)
    ]
    start = _header_row(filled, is_known) if filled else None
    width = max((_width(row) for _, row in filled), default=1)
    if start is None:
        return Header(unique([""] * width), [""] * width, 0, 0)
    top, captions, end = (rows[start] + [""] * width)[:width], [""] * width, start + 1
    below = [row for index, row in filled if index > start]
    if below and below[0] is rows[end] and _is_second_header(top, below[0], below[1:]):
        captions, end = (rows[end] + [""] * width)[:width], end + 1
        question = ""
        for column, name in enumerate(top):  # a blank cell goes on with the question to its left
            question = name.strip() or question
            if not name.strip() and captions[column].strip():
                top[column] = f"{question} - {captions[column].strip()}"
    if end < len(rows) and _is_import_row(rows[end]):
        end += 1
    return Header(unique(top), captions, start, end)


def unique(header: Sequence[str]) -> list[str]:
    """Names without padding, none of them blank and no two the same."""
    seen: Counter[str] = Counter()
    result = []
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {place}"
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _header_row(
    filled: Sequence[tuple[int, list[str]]], is_known: Callable[[str], bool]
) -> int | None:
    usual = median_high(n_filled(row) for _, row in filled)
    if max(n_filled(row) for _, row in filled) == 1:
        return _lone_header([(index, "".join(row)) for index, row in filled[:5]], is_known)
    first = None  # of the rows that could be the header
    widest = 0
    # A title with commas in it has been cut into cells.
    for index, row in [line for line in filled[:DEPTH] if not is_padded(line[1])] or filled[:DEPTH]:
        # pandas leaves the column of its index unnamed
        count = n_filled(row) + (row[0] == "" and filled[-1][1][0].isdigit())
        if count < 2 and (usual > 1 or not is_known("".join(row))):
            continue
        typed = sum(map(_is_typed, row))
        if 2 * typed < count >= usual and count > widest and _has_name(row, is_known):
            if count > 2 or not typed:
                return index
        elif count == 2 == usual and not typed and _has_name(row, is_known):
            return index
        if 2 * count > usual and first is None:
            first = index, row
        widest = max(widest, count)
    if first is None:
        return None
    wide = [(index, row) for index, row in filled[:DEPTH] if n_filled(row) >= usual]
    index, row = wide[0] if n_filled(first[1]) <= 2 < usual else first
    below = [line for place, line in filled if place > index]
    return None if _is_data(row, below) and not _has_name(row, is_known) else index


def _has_name(row: list[str], is_known: Callable[[str], bool]) -> bool:
    """`Positive` beside `Negative` names a column. Alone, it is a review's label."""
    known = {plain(cell) for cell in row if is_known(cell)}
    return known not in (set(), {"positive"}, {"negative"})


def _is_data(row: list[str], below: Sequence[list[str]]) -> bool:
    if any(map(_is_typed, row)) or any(map(_is_sentence, row)):
        return True
    # With no full stop, a statement is a review unless something else marks the row as a header.
    return any(len(cell.split()) > 3 for cell in row) and not (
        _labels(row, below) or any(map(_is_wording, row)) or any(map(_is_field, row))
    )


def _lone_header(cells: Sequence[tuple[int, str]], is_known: Callable[[str], bool]) -> int | None:
    """In a single column, a first cell that is not clearly a name is kept as a review."""
    index, cell = cells[0]
    if is_known(cell):
        return index
    for later, name in cells[1:]:
        if name.strip().lower() in ("text", "review", "review text", "review_text", "comment"):
            return later
    words = names.spelled(cell).split()
    short = len(words) <= 3 and names.hints_at(cell, "text") and VERDICTS.isdisjoint(words)
    # A survey asks its reader. "Why is it so slow?" is a review.
    asks = cell.rstrip().endswith("?") and (_is_addressed(words) or names.hints_at(cell, "text"))
    return index if short or asks or _IDENTIFIER.fullmatch(cell) else None


def _is_addressed(words: Sequence[str]) -> bool:
    asking = {"how", "what", "which", "you", "your", "we", "our", "us", "any", "anything"}
    return not asking.isdisjoint(words) and {"i", "my", "me"}.isdisjoint(words)


def _is_second_header(top: list[str], row: list[str], data: Sequence[list[str]]) -> bool:
    cells = [cell.strip() for cell in row]
    if "Open-Ended Response" in cells or (data and _is_import_row(data[0])):
        return True
    if any(map(_is_typed, row)) or _is_import_row(row) or n_filled(top) < 2:
        return False
    if set(cells) == {"", "-"}:  # a row of units, of which there are none
        return True
    texts = [cell for name, cell in zip(top, cells, strict=False) if names.names_text(name)]
    echoes = set(map(names.spelled, top)) & set(map(names.spelled, cells)) - {""}
    if not echoes and not all(_UNIT.fullmatch(cell) or _is_wording(cell) for cell in texts):
        return False  # a review, perhaps "Not rated" and from "a week ago"
    labels = _labels(cells, data)
    return len(labels) > 1 or (bool(labels) and all(_UNIT.fullmatch(cell) for cell in cells))


def _labels(row: list[str], data: Sequence[list[str]]) -> list[str]:
    """The words of a row that stand where every later row has a number or a date."""
    return [
        cell
        for column, cell in enumerate(row)
        if not is_missing(cell)
        and (values := [line[column] for line in data[:20] if n_filled(line[column : column + 1])])
        and all(map(_is_typed, values))
    ]


def _is_wording(cell: str) -> bool:
    """Whether the cell reads as a survey's question, or as a longer name for its answers."""
    return names.is_question(cell) or any(
        names.hints_at(word, "text") for word in names.spelled(cell).split()
    )


def _is_field(cell: str) -> bool:
    return len(cell.split()) <= 3 and names.is_other(cell)


def _is_import_row(row: list[str]) -> bool:
    return any(cell.startswith('{"ImportId"') for cell in row)


def _is_typed(cell: str) -> bool:
    return cell.strip().isdigit() or parse_rating(cell) is not None or bool(readings(cell))


def _is_sentence(cell: str) -> bool:
    return len(cell.split()) > 3 and cell.rstrip()[-1] in ".!" and not names.is_question(cell)


def _width(row: list[str]) -> int:
    return max(place for place, cell in enumerate(row, 1) if cell.strip())

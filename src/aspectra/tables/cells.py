"""Cells as text, whatever type their file gave them."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, time

Value = str | int | float | None
"""A cell on its way out."""

_NUMBER = re.compile(r"[-+]?[0-9]{1,20}(?:[.,][0-9]{1,20})?")
_MISSING = frozenset({"", "-", "--", "n/a", "na", "#n/a", "nan", "nat", "null", "none", "unknown"})


class DamagedRow(list[str]):
    """A row that could not be cut into cells. Its one cell is the line as it stands."""

    def __init__(self, line: str, fault: str) -> None:
        super().__init__([line])
        self.fault = fault


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):  # spreadsheets hold every number as a float
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def flatten(record: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """The cells of a nested record, under names such as `review.text`."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= flatten(value, f"{prefix}{key}.")
        else:
            cells[prefix + key] = as_text(value)
    return cells


def plain(cell: str) -> str:
    """A short cell without its padding, case or full-width forms."""
    return unicodedata.normalize("NFKC", cell).strip().lower()


def number(cell: str) -> float | None:
    """The number that is the whole cell, with a decimal point or comma."""
    cell = cell.strip()
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_missing(cell: str) -> bool:
    """Whether a rating or date cell says that there is none. Review text is never asked."""
    return cell.strip().lower() in _MISSING


def n_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)

"""Sort rows into periods by their date, or into groups by the values of a column."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectra.report.reviews import Indexes
from aspectra.report.statistics import ENOUGH

MAX_PERIODS = 20
MAX_GROUPS = 12
_LONGEST_LABEL = 120
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MONDAY = 4  # NumPy counts days from a Thursday


class Grouping(NamedTuple):
    name: str
    """The column, or the length of a period."""
    labels: list[str]
    codes: Indexes
    """For each row, the index of its label; -1 for a row with no date."""


def by_period(dates: NDArray[np.datetime64]) -> Grouping | None:
    """The shortest periods that fit a page and hold enough reviews; None unless there are two."""
    dated = ~np.isnat(dates)
    if not dated.any():
        return None
    known = dates[dated]
    usual = _without_strays(known)
    unit = None
    for longer in ("day", "week", *_MONTHS):
        count = int(np.ptp(_periods(usual, longer))) + 1
        if count < 2:
            break
        unit = longer
        if count <= min(MAX_PERIODS, len(known) / ENOUGH):
            break
    if unit is None:
        return None

    inside, periods = _periods(usual, unit), _periods(known, unit)
    last = int(inside.max())
    first = max(int(inside.min()), last - MAX_PERIODS + 1)
    labels = [_period_label(period, unit) for period in range(first, last + 1)]
    if periods.min() < first:
        labels[0] += " or earlier"
    if periods.max() > last:
        labels[-1] += " or later"
    codes = np.full(len(dates), -1, dtype=np.int64)
    codes[dated] = periods.clip(first, last) - first
    return Grouping(unit, labels, codes)


def by_value(column: str, values: Sequence[str]) -> Grouping:
    """A group for each of the commonest values, one for the rest and one for blanks."""
    counts = Counter(value for value in values if value)
    shown = len(counts) if len(counts) <= MAX_GROUPS else MAX_GROUPS - 1
    labels = sorted((value for value, _ in counts.most_common(shown)), key=_natural)
    code = {label: index for index, label in enumerate(labels)}
    if len(counts) > shown:
        labels.append(f"{len(counts) - shown:,} others")
    if "" in values:
        code[""] = len(labels)
        labels.append("(blank)")
    codes = np.array([code.get(value, shown) for value in values], dtype=np.int64)
    return Grouping(column, [_short(label) for label in labels], codes)


def day_label(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


def _without_strays(dates: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """A mistyped year, or a zero read as 1970, must not squeeze all others into one period."""
    days = dates.astype(np.int64)
    low, high = np.quantile(days, [0.1, 0.9], method="nearest")
    reach = 3 * max(high - low, 365)
    usual: NDArray[np.datetime64] = dates[(days >= low - reach) & (days <= high + reach)]
    return usual


def _periods(dates: NDArray[np.datetime64], unit: str) -> Indexes:
    if unit in _MONTHS:
        return dates.astype("datetime64[M]").astype(np.int64) // _MONTHS[unit]
    days = dates.astype(np.int64)
    return days if unit == "day" else (days - _MONDAY) // 7


def _period_label(period: int, unit: str) -> str:
    if unit not in _MONTHS:
        days = period if unit == "day" else 7 * period + _MONDAY
        return day_label(date.fromordinal(date(1970, 1, 1).toordinal() + days))
    years, month = divmod(period * _MONTHS[unit], 12)
    start = date(1970 + years, month + 1, 1)
    prefix = {"month": f"{start:%b} ", "quarter": f"Q{month // 3 + 1} ", "year": ""}[unit]
    return f"{prefix}{start.year}"


def _short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[:_LONGEST_LABEL]}…"


def _natural(label: str) -> str:
    """A key that puts version 9 before version 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold())

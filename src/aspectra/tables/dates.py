"""Dates as platforms and spreadsheets spell them. The day is the one written, in its own zone."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal

from aspectra.tables.cells import number, plain

DateOrder = Literal["dmy", "mdy"]

_MONTH_NAMES = (
    "jan january januar janvier enero",
    "feb february februar février febrero",
    "mar march märz mär mrz mars marzo",
    "apr april avril abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet julio",
    "aug august août agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember décembre diciembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})(?![^\W\d])\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<y>\d{4}|\d\d(?!:))(?!\d)"
_GAP = r"(?: de | of |[ ,/-]{1,3})"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        r"^(?P<y>\d{4})[-/.年] ?(?P<m>\d\d?)[-/.月] ?(?P<d>\d\d?)(?!\d)",
        r"^(?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?:t?\d{6}z?)?$",
        r"^(?P<m>\d\d?) (?P<d>\d\d?), (?P<y>\d{4})$",  # Amazon
        rf"^(?P<y>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}(?!\d)",
        rf"\b{_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
        rf"\b{_MONTH}{_GAP}{_DAY}{_GAP}(?:\d\d:[\d:]+ (?:\S+ )?)?{_YEAR}",
        rf"^{_MONTH}{_GAP}(?P<y>\d{{4}})$",
        r"^(?P<y>\d{4})-(?P<m>\d\d)$",
    )
]
_EITHER_ORDER = re.compile(rf"(?:[a-z]{{3,9}},? )?(\d\d?)[/.-] ?(\d\d?)[/.-] ?{_YEAR}(?![.\d])")


def readings(cell: str) -> dict[DateOrder, date]:
    """The date in each order of day and month that gives one. Most spellings give one date."""
    if len(cell) > 80:
        return {}
    cell = plain(cell)
    for spelling in _SPELLINGS:
        if (match := spelling.search(cell)) and (
            day := _date(match["y"], match["m"], match.groupdict().get("d", "1"))
        ):
            return {"dmy": day, "mdy": day}
    if match := _EITHER_ORDER.match(cell):
        first, second, year = match.groups()
        found: dict[DateOrder, date | None] = {
            "dmy": _date(year, second, first),
            "mdy": _date(year, first, second),
        }
        return {order: day for order, day in found.items() if day}
    day = _from_count(number(cell) or 0)
    return {"dmy": day, "mdy": day} if day else {}


def is_ambiguous(found: dict[DateOrder, date]) -> bool:
    return len(set(found.values())) > 1


def usual_order(cell: str) -> DateOrder | None:
    """Dates with dots have the day first, unless their file shows otherwise."""
    return "dmy" if re.search(r"\d\. ?\d\d?\.", cell) else None


def orders_shown(cells: Iterable[str]) -> Iterable[DateOrder]:
    """The order of each date that can be read in only one, such as 25/04/2024."""
    for cell in cells:
        if len(found := readings(cell)) == 1:
            yield from found


def has_year_first(cells: Iterable[str]) -> bool:
    """Whether dates such as 24/03/15 end in a day: that varies widely, and a year does not."""
    fields = [match.groups() for cell in cells if (match := _EITHER_ORDER.match(plain(cell)))]
    firsts, lasts = ({row[at] for row in fields if len(row[2]) == 2} for at in (0, 2))
    return len(lasts) >= 6 and len(lasts) > 2 * len(firsts) and min(map(int, firsts)) > 12


def _date(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
    try:
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None


def _from_count(count: float) -> date | None:
    """A spreadsheet's count of days, or Unix time in any unit, from about 1990 to 2065."""
    if 33_000 <= count <= 60_000:
        return date(1899, 12, 30) + timedelta(days=int(count))
    for per_second in (1, 1e3, 1e6, 1e9):
        if 6e8 <= count / per_second <= 3e9:
            return date(1970, 1, 1) + timedelta(seconds=count / per_second)
    return None

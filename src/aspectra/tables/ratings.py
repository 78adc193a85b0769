"""Ratings as platforms spell them."""

import re
from functools import lru_cache

from aspectra.tables.cells import plain

_NUMBER = r"[0-9]{1,3}(?:[.,][0-9]{1,20})?"
_UNIT = r"(?:stars?|sterne?n?|étoiles?|estrellas?|stelle|points?|pts|bubbles?|[★⭐*%]\ufe0f?)"
_RATING = re.compile(
    rf"(?:rated |rating:? )?(?P<value>[-+]?{_NUMBER}(?:e[-+]0[01])?)[ -]?{_UNIT}?"
    rf"(?: ?(?:/|out of|of|von|sur|de|su) ?{_NUMBER} ?{_UNIT}?)?"
    r"(?: rating| ?[-–=:(] ?[^\W\d][^\d]{0,30})?\.?"  # "5 - Very satisfied"
)
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_IN_WORDS = re.compile(rf"({'|'.join(_WORDS)})(?:[ _-]stars?)?")
_STARS = re.compile("[★⭐][★⭐☆\ufe0f]*")


def parse_rating(cell: str) -> int | float | None:
    """The rating on the file's own scale: 8 for "8/10", 4.5 for "4,5 out of 5 stars"."""
    return _parse(cell) if len(cell) < 60 else None


@lru_cache(maxsize=1024)
def _parse(cell: str) -> int | float | None:
    cell = plain(cell).replace("−", "-")
    if match := _RATING.fullmatch(cell):
        value = float(match["value"].replace(",", "."))
        return int(value) if value.is_integer() else round(value, 4)
    if match := _IN_WORDS.fullmatch(cell):
        return _WORDS.index(match[1])
    return cell.count("★") + cell.count("⭐") if _STARS.fullmatch(cell) else None

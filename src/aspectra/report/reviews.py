"""Results packed into arrays, which take a tenth of the memory of their objects."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from aspectra.errors import AspectraError, did_you_mean
from aspectra.records import Opinion, Polarity, Result, Span

Indexes = NDArray[np.int64]
Cell = tuple[str | None, Polarity | None]
"""A theme, or None for opinions in no theme, and a polarity, or None for any."""

SIDES: tuple[Polarity, ...] = ("negative", "positive")
OUTCOMES = {
    "opinions": "Opinions found",
    "nothing_found": "No opinion found",
    "empty": "No text",
    "unsupported_language": "In another language",
    "error": "Could not be analysed",
}
"""What can become of a row. Rows with the first two outcomes are the analysed reviews."""

_POLARITIES: tuple[Polarity | None, ...] = (None, *get_args(Polarity))
_REVIEW, _POLARITY, _THEME = range(3)
_FIELDS = 9


class PackedReviews:
    """Every row of a run, with nothing of its meta but the rating, date and columns asked for."""

    def __init__(self, results: Iterable[Result], by: Sequence[str] = ()) -> None:
        self.texts: list[str] = []
        self.rows: list[int] = []
        self.columns: dict[str, list[str]] = {column: [] for column in by}
        self._names: dict[str | None, int] = {None: 0}  # of themes and categories
        packed, starts = array("i"), [0]
        ratings, dates, outcomes = [], [], []
        known: dict[str, Any] = {}
        for index, result in enumerate(results):
            if not isinstance(result, Result):
                raise TypeError(f"expected the results of an analysis, not {type(result).__name__}")
            opinions = result.opinions if result.status == "ok" else []
            for opinion in opinions:
                packed.extend(self._pack(index, opinion))
            starts.append(starts[-1] + len(opinions))
            self.texts.append(result.text)
            self.rows.append(index + 1 if result.row is None else result.row)
            found = "opinions" if opinions else "nothing_found"
            outcomes.append(found if result.status == "ok" else result.status)
            ratings.append(_rating(result.meta.get("rating")))
            dates.append(_date(result.meta.get("date")))
            known.update(result.meta)
            for column, values in self.columns.items():
                values.append(_label(result.meta.get(column)))
        _check_columns(by if self.texts else (), list(known))

        self.outcomes = np.array(outcomes, dtype=object)
        self.analysed = (self.outcomes == "opinions") | (self.outcomes == "nothing_found")
        self.ratings = np.array(ratings, dtype=np.float64)  # NaN where there is none
        self.dates = np.array(dates, dtype="datetime64[D]")  # NaT where there is none
        self._starts = starts
        self._opinions = np.frombuffer(packed, dtype=np.intc).reshape(-1, _FIELDS)
        self._listed = list(self._names)

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Result]:
        """The results that have opinions."""
        for index in np.flatnonzero(self.outcomes == "opinions").tolist():
            yield Result(self.texts[index], self.opinions(index), row=self.rows[index])

    def opinions(self, index: int) -> list[Opinion]:
        text, names = self.texts[index], self._listed
        packed = self._opinions[self._starts[index] : self._starts[index + 1]].tolist()
        return [
            Opinion(
                Span(text[a0:a1], a0, a1) if a0 >= 0 else None,
                Span(text[e0:e1], e0, e1) if e0 >= 0 else None,
                _POLARITIES[polarity],
                confidence / 1000 if confidence >= 0 else None,
                names[theme],
                names[category],
            )
            for _, polarity, theme, category, confidence, a0, a1, e0, e1 in packed
        ]

    @property
    def has_opinions(self) -> bool:
        return len(self._opinions) > 0

    @property
    def has_polarities(self) -> bool:
        return bool(self._opinions[:, _POLARITY].any())

    @property
    def has_themes(self) -> bool:
        return bool(self._opinions[:, _THEME].any())

    def set_themes(self, themed: Iterable[Result]) -> None:
        """Take each opinion's theme from these same results, in the same order."""
        codes = [self._code(opinion.theme) for result in themed for opinion in result.opinions]
        self._opinions[:, _THEME] = codes
        self._listed = list(self._names)

    def members(self) -> dict[Cell, Indexes]:
        """The reviews with an opinion of each theme and polarity, each review once."""
        themes = self._opinions[:, _THEME]
        members: dict[Cell, Indexes] = {}
        for code in np.unique(themes).tolist():
            opinions = self._opinions[themes == code]
            members[self._listed[code], None] = _reviews_of(opinions)
            for side in SIDES:
                members[self._listed[code], side] = _reviews_of(opinions, side)
        return members

    def having(self, polarity: Polarity) -> Indexes:
        """The reviews with an opinion of this polarity, whatever its theme."""
        return _reviews_of(self._opinions, polarity)

    def _code(self, name: str | None) -> int:
        return self._names.setdefault(name, len(self._names))

    def _pack(self, review: int, opinion: Opinion) -> tuple[int, ...]:
        aspect, expression = opinion.aspect, opinion.expression
        return (
            review,
            _POLARITIES.index(opinion.polarity),
            self._code(opinion.theme),
            self._code(opinion.category),
            -1 if opinion.confidence is None else round(1000 * opinion.confidence),
            *((aspect.start, aspect.end) if aspect else (-1, -1)),
            *((expression.start, expression.end) if expression else (-1, -1)),
        )


def _reviews_of(opinions: NDArray[np.intc], polarity: Polarity | None = None) -> Indexes:
    if polarity:
        opinions = opinions[opinions[:, _POLARITY] == _POLARITIES.index(polarity)]
    return np.unique(opinions[:, _REVIEW]).astype(np.int64)


def _check_columns(asked: Sequence[str], known: Sequence[str]) -> None:
    for column in asked:
        if column not in known:
            raise AspectraError(
                f"The results have no column {column!r} to compare by. They have: "
                f"{', '.join(known) or 'none'}.{did_you_mean(column, known)} "
                "To carry a column into the results, give 'aspectra analyze' --keep COLUMN."
            )


def _rating(value: Any) -> float:
    try:
        rating = float(value)
    except TypeError, ValueError:
        return math.nan
    return rating if math.isfinite(rating) else math.nan


def _date(value: object) -> str:
    try:
        return date.fromisoformat(str(value)[:10]).isoformat()
    except ValueError:
        return "NaT"


def _label(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(str(value).split())

"""Counts for each period or group, and the differences between them that are more than chance."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from aspectra.records import Polarity
from aspectra.report.groups import Grouping
from aspectra.report.reviews import SIDES, Cell, Indexes, PackedReviews
from aspectra.report.statistics import ENOUGH, FALSE_ALARMS, fisher

Table = list[dict[str, Any]]

MIN_RATIO = 1.25
"""Among very many reviews every difference is real; a smaller one is not worth a sentence."""


@dataclass(frozen=True, slots=True)
class Contrast:
    """A theme's complaints or praise in groups `first` to `last`, against all other groups."""

    theme: str
    polarity: Polarity
    first: int
    last: int
    count: int
    reviews: int
    other_count: int
    other_reviews: int

    @property
    def share(self) -> float:
        return self.count / self.reviews

    @property
    def other_share(self) -> float:
        return self.other_count / self.other_reviews

    @property
    def higher(self) -> bool:
        return self.share > self.other_share

    @property
    def p_value(self) -> float:
        return fisher(self.count, self.reviews, self.other_count, self.other_reviews)


class Breakdown:
    """Analysed reviews, mean ratings and every theme's counts, each a list over the groups."""

    def __init__(
        self, grouping: Grouping, reviews: PackedReviews, members: Mapping[Cell, Indexes]
    ) -> None:
        self.name, self.labels, self.codes = grouping
        self.reviews = self._count(np.flatnonzero(reviews.analysed))
        self.counts = {cell: self._count(indexes) for cell, indexes in members.items()}
        rated = ~np.isnan(reviews.ratings)
        ratings = [reviews.ratings[rated & (self.codes == code)] for code in self._groups]
        self.rated = [len(some) for some in ratings]
        self.mean_ratings = [float(some.mean()) if len(some) else None for some in ratings]

    def changes(self) -> list[Contrast]:
        """Where the last period, or the last third of them, differs from all before it."""
        end = len(self.labels)
        found = self._contrasts({(end - n, end - 1) for n in (1, math.ceil(end / 3))})
        surest = sorted(found, key=lambda contrast: -contrast.p_value)
        kept = {(contrast.theme, contrast.polarity): contrast for contrast in surest}
        return [contrast for contrast in found if contrast in kept.values()]

    def differences(self) -> list[Contrast]:
        """Where one group has more of something than the rest."""
        found = self._contrasts((code, code) for code in self._groups)
        return [contrast for contrast in found if contrast.higher]

    def largest_share(self, themes: Iterable[str], polarity: Polarity) -> float:
        """The scale for these themes' bars. One review out of one would dwarf all the others."""
        least = min(ENOUGH, max(self.reviews)) or 1
        shares = [
            count / total
            for theme in themes
            for count, total in zip(self.counts[theme, polarity], self.reviews, strict=True)
            if total >= least
        ]
        return max(shares, default=0) or 1

    def table(self, heading: str) -> Table:
        """A line for each group and theme."""
        return [
            {
                heading: label,
                "reviews": self.reviews[code],
                "mean_rating": self.mean_ratings[code],
                "theme": theme,
                "mentions": mentions[code],
                "complaints": self.counts[theme, "negative"][code],
                "praise": self.counts[theme, "positive"][code],
            }
            for code, label in enumerate(self.labels)
            for (theme, polarity), mentions in self.counts.items()
            if polarity is None
        ]

    def contrast_table(self, contrasts: Iterable[Contrast], heading: str) -> Table:
        names = "theme polarity count reviews share other_count other_reviews other_share p_value"
        return [
            {heading: self.labels[contrast.first]}
            | {name: getattr(contrast, name) for name in names.split()}
            for contrast in contrasts
        ]

    @property
    def _groups(self) -> range:
        return range(len(self.labels))

    def _count(self, indexes: Indexes) -> list[int]:
        codes = self.codes[indexes]
        return [int(n) for n in np.bincount(codes[codes >= 0], minlength=len(self.labels))]

    def _contrasts(self, windows: Iterable[tuple[int, int]]) -> list[Contrast]:
        """The contrasts that hold, complaints first, and then the largest first."""
        tested = []
        for first, last in sorted(windows):
            size = sum(self.reviews[first : last + 1])
            rest = sum(self.reviews) - size
            if min(size, rest) < ENOUGH:
                continue
            for (theme, polarity), counts in self.counts.items():
                if theme is not None and polarity and sum(counts) >= ENOUGH:
                    count = sum(counts[first : last + 1])
                    others = sum(counts) - count
                    tested.append(Contrast(theme, polarity, first, last, count, size, others, rest))
        # Bonferroni's correction: among hundreds of comparisons, some always look striking.
        found = [c for c in tested if _large(c) and c.p_value < FALSE_ALARMS / len(tested)]
        return sorted(found, key=lambda c: (SIDES.index(c.polarity), -abs(c.share - c.other_share)))


def _large(contrast: Contrast) -> bool:
    low, high = sorted((contrast.share, contrast.other_share))
    count = contrast.count if contrast.higher else contrast.other_count
    return count >= ENOUGH and high >= MIN_RATIO * low

"""Everything that the report states, as plain tables. Counts are of reviews, never sampled."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from aspectra.records import Polarity, Result
from aspectra.report.breakdown import Breakdown, Table
from aspectra.report.groups import by_period, by_value
from aspectra.report.phrases import typical_aspects, typical_phrases
from aspectra.report.reviews import OUTCOMES, SIDES, Cell, PackedReviews
from aspectra.report.statistics import rating_effect
from aspectra.themes import Themes, check_themes, open_themes

COUNTS: dict[Polarity, str] = {"negative": "complaints", "positive": "praise"}
"""The column of the themes table that counts each polarity."""


class Summary:
    """What a set of reviews says. `summarize` makes one.

    Each table is a list of dicts, which `pandas.DataFrame` and `polars.DataFrame` accept.
    In each, the theme None stands for the opinions that belong to no theme.
    """

    def __init__(
        self, reviews: PackedReviews, descriptions: Mapping[str, str] | None = None
    ) -> None:
        self.reviews = reviews
        self.analysed = int(reviews.analysed.sum())
        self._descriptions = descriptions
        members = reviews.members()

        def rank(theme: str | None) -> tuple[bool, int, str]:
            return theme is None, -len(members[theme, None]), theme or ""

        self.members = {cell: members[cell] for cell in sorted(members, key=lambda c: rank(c[0]))}
        ratings = reviews.ratings[~np.isnan(reviews.ratings)]
        self.rated = len(ratings)
        self.mean_rating = float(ratings.mean()) if len(ratings) else None
        dates = reviews.dates[~np.isnat(reviews.dates)]
        self.dated = len(dates)
        self.dates: tuple[date, date] | None = (
            (dates.min().item(), dates.max().item()) if len(dates) else None
        )
        periods = by_period(reviews.dates)
        self.periods = Breakdown(periods, reviews, self.members) if periods else None
        self.columns = [
            Breakdown(by_value(column, values), reviews, self.members)
            for column, values in reviews.columns.items()
        ]

    def __repr__(self) -> str:
        return f"<Summary of {len(self.reviews):,} rows; tables: {', '.join(self.tables())}>"

    def tables(self) -> dict[str, Table]:
        """Every table by its name."""
        names = "rows", "themes", "rating_effects", "trends", "changes", "comparison", "differences"
        return {name: getattr(self, name) for name in names}

    @cached_property
    def rows(self) -> Table:
        """What became of every row."""
        return [
            {"outcome": outcome, "rows": int((self.reviews.outcomes == outcome).sum())}
            for outcome in OUTCOMES
        ]

    @cached_property
    def themes(self) -> Table:
        """The reviews that mention, complain about and praise each theme, most mentioned first."""
        aspects = typical_aspects(self.reviews, self.members)
        table = []
        for (theme, polarity), members in self.members.items():
            if polarity is None:
                complaints, praise = (len(self.members[theme, side]) for side in SIDES)
                table.append(
                    {
                        "theme": theme,
                        "reviews": len(members),
                        "share": len(members) / self.analysed,
                        "complaints": complaints,
                        "praise": praise,
                        "net_sentiment": (praise - complaints) / len(members),
                        "aspects": ", ".join(aspects[theme]),
                    }
                )
        return table

    @cached_property
    def rating_effects(self) -> Table:
        """The mean of all ratings minus the mean without a theme's complaints, or its praise."""
        ratings = self.reviews.ratings
        rated = ~np.isnan(ratings)
        table = []
        for (theme, polarity), members in self.members.items():
            inside = np.zeros(len(ratings), dtype=bool)
            inside[members] = True
            theirs, others = ratings[rated & inside], ratings[rated & ~inside]
            if theme is not None and polarity and len(theirs) and len(others):
                table.append(
                    {
                        "theme": theme,
                        "polarity": polarity,
                        "reviews": len(theirs),
                        "mean_rating": float(theirs.mean()),
                        **rating_effect(theirs, others)._asdict(),
                    }
                )
        return sorted(table, key=lambda line: line["effect"])

    @property
    def trends(self) -> Table:
        """Each theme's counts in each period."""
        return self.periods.table("period") if self.periods else []

    @property
    def changes(self) -> Table:
        """Complaints and praise that have risen or fallen by more than chance."""
        return self.periods.contrast_table(self.periods.changes(), "since") if self.periods else []

    @property
    def comparison(self) -> Table:
        """Each theme's counts in each group of the columns compared by."""
        return [{"column": by.name} | line for by in self.columns for line in by.table("group")]

    @property
    def differences(self) -> Table:
        """Complaints and praise that one group has more of than chance explains."""
        return [
            {"column": by.name} | line
            for by in self.columns
            for line in by.contrast_table(by.differences(), "group")
        ]

    @property
    def descriptions(self) -> dict[str, str]:
        """The themes as a themes file holds them. Those that came with the results have no
        description, so their commonest aspects stand in."""
        if self._descriptions is not None:
            return dict(self._descriptions)
        named = (line for line in self.themes if line["theme"] is not None)
        return {line["theme"]: line["aspects"] or line["theme"] for line in named}

    def ranked(self, polarity: Polarity) -> list[str]:
        """The themes that have complaints ("negative") or praise ("positive"), most first."""
        column = COUNTS[polarity]
        lines = sorted(self.themes, key=lambda line: -line[column])
        return [line["theme"] for line in lines if line["theme"] is not None and line[column]]

    def top(self, polarity: Polarity, limit: int = 5) -> Table:
        """The first of the ranked themes, each with a few phrases that reviewers use."""
        return [self._with_phrases((theme, polarity)) for theme in self.ranked(polarity)[:limit]]

    def unthemed(self, polarity: Polarity) -> Table:
        """A line like those of `top` for the opinions in no theme, if there are any."""
        cell = None, polarity
        return [self._with_phrases(cell)] if len(self.members.get(cell, ())) else []

    def _with_phrases(self, cell: Cell) -> dict[str, Any]:
        members = self.members[cell]
        return {
            "theme": cell[0],
            "reviews": len(members),
            "share": len(members) / self.analysed,
            "phrases": typical_phrases(self.reviews, cell, members),
        }


def summarize(
    results: Iterable[Result],
    *,
    themes: Themes | None = None,
    by: str | Sequence[str] = (),
    model: str | PathLike[str] | None = None,
) -> Summary:
    """Group the opinions of analysed reviews into themes, and count them.

    Args:
        results: Read once, so they may be a stream.
        themes: Names with descriptions, or a themes file. Without them, the results keep the
            themes that they have; if they have none, themes are discovered.
        by: Keys of `Result.meta` to compare by.
        model: The model folder whose theme table to use, if not the bundled model's.
    """
    descriptions = None if themes is None else check_themes(themes)
    reviews = PackedReviews(results, [by] if isinstance(by, str) else by)
    if reviews.has_opinions and (descriptions is not None or not reviews.has_themes):
        finder = open_themes(model)
        if descriptions is None:
            descriptions = finder.discover(reviews)
        reviews.set_themes(finder.assign(reviews, descriptions))
    return Summary(reviews, descriptions)

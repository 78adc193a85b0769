"""The summary in plain words, which the page and the terminal share."""

from dataclasses import dataclass
from typing import Any

from aspectra.records import Polarity
from aspectra.report.breakdown import Breakdown, Contrast
from aspectra.report.groups import day_label
from aspectra.report.reviews import SIDES
from aspectra.report.statistics import stands_out
from aspectra.report.summary import COUNTS, Summary

_ABOUT = {"negative": "Complaints about", "positive": "Praise for"}
_MOST = {"negative": "The most complaints are about", "positive": "The most praise is for"}
_UNREAD = {
    "nothing_found": "with no opinion found",
    "empty": "with no text",
    "unsupported_language": "in another language",
    "error": "that could not be analysed",
}


@dataclass(frozen=True, slots=True)
class Figure:
    """A number in a sentence, and the reviews behind it, as report.js selects them."""

    text: str
    selection: dict[str, Any]

    def __str__(self) -> str:
        return self.text


class Name(str):
    """The name of a theme or group in a sentence."""


Sentence = list[str | Figure]


def counted(count: int, noun: str = "review") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0095 else f"{share:.0%}"


def signed(value: float, digits: int = 2) -> str:
    text = f"{value:+.{digits}f}".replace("-", "−")
    return text if round(value, digits) else text[1:]


def scope(summary: Summary) -> str:
    parts = [f"{counted(summary.analysed)} analysed"]
    if summary.dates:
        parts.append(" to ".join(dict.fromkeys(map(day_label, summary.dates))))
    if summary.mean_rating is not None:
        parts.append(f"mean rating {summary.mean_rating:.2f}")
    return ", ".join(parts)


def accounts(summary: Summary) -> str:
    """What became of every row."""
    rows = {line["outcome"]: line["rows"] for line in summary.rows}
    parts = [f"{rows[outcome]:,} {words}" for outcome, words in _UNREAD.items() if rows[outcome]]
    found = f"{rows['opinions']:,} with opinions"
    return f"{counted(len(summary.reviews), 'row')}: {', '.join([found, *parts])}."


def headlines(summary: Summary) -> list[Sentence]:
    if not summary.reviews.has_opinions:
        return [["No opinions were found."]]
    if not summary.reviews.has_polarities:
        return [["The opinions have no polarity, so complaints cannot be told from praise."]]
    return [_leader(summary, side) for side in SIDES]


def _leader(summary: Summary, polarity: Polarity) -> Sentence:
    """Which theme has the most complaints, or praise. A tie is called one."""
    column = COUNTS[polarity]
    named = [line for line in summary.themes if line["theme"] is not None]
    most = max((line[column] for line in named), default=0)
    if not most:
        if len(summary.reviews.having(polarity)):
            return [f"None of the {column} fits a theme."]
        return [f"No {column} {'were' if polarity == 'negative' else 'was'} found."]
    tied = [line["theme"] for line in named if line[column] == most]
    if len(tied) > 3:
        return [f"No theme stands out: {len(tied)} have {column} in {counted(most)} each."]
    sentence: Sentence = [_MOST[polarity]]
    for place, theme in enumerate(tied):
        figure = Figure(counted(most), {"theme": theme, "polarity": polarity, "count": most})
        sentence += ", and " if place else " ", Name(theme), ", in ", figure
        sentence.append(f" ({percent(most / summary.analysed)})")
    return [*sentence, "."]


def findings(summary: Summary) -> list[Sentence]:
    """What else a reader should know first. Each has passed a statistical test."""
    sentences = _costliest(summary)
    if periods := summary.periods:
        rising = [c for c in periods.changes() if c.polarity == "negative" and c.higher]
        sentences += [change(periods, contrast) for contrast in rising[:2]]
    for column in summary.columns:
        if column.name != "rating":  # that low ratings come with complaints is no news
            sentences += [difference(column, contrast) for contrast in column.differences()[:1]]
    return sentences


def change(periods: Breakdown, contrast: Contrast) -> Sentence:
    start = periods.labels[contrast.first].removesuffix(" or later")
    verb = "are" if contrast.polarity == "negative" else "is"
    inside, outside = _shares(contrast, None)
    return [
        f"{_ABOUT[contrast.polarity]} ",
        Name(contrast.theme),
        f" {verb} {'rising' if contrast.higher else 'falling'}: ",
        inside,
        f" of the {counted(contrast.reviews)} from {start} on, against ",
        outside,
        " before.",
    ]


def difference(column: Breakdown, contrast: Contrast) -> Sentence:
    verb = "are" if contrast.polarity == "negative" else "is"
    inside, outside = _shares(contrast, column.name)
    return [
        f"{_ABOUT[contrast.polarity]} ",
        Name(contrast.theme),
        f" {verb} more common where {column.name} is ",
        Name(column.labels[contrast.first]),
        ": ",
        inside,
        f" of {counted(contrast.reviews)}, against ",
        outside,
        " of the rest.",
    ]


def _costliest(summary: Summary) -> list[Sentence]:
    lines = [line for line in summary.rating_effects if line["polarity"] == "negative"]
    judged = sum(line["low"] is not None for line in lines)
    if not lines or (worst := lines[0])["low"] is None or round(worst["effect"], 2) >= 0:
        return []
    if not stands_out(worst["low"], worst["high"], judged):
        return []
    selection = {"theme": worst["theme"], "polarity": "negative", "rated": True}
    sentence: Sentence = [
        "Complaints about ",
        Name(worst["theme"]),
        " go with the biggest drop in rating: without those ",
        Figure(counted(worst["reviews"]), selection | {"count": worst["reviews"]}),
        f", the mean is {-worst['effect']:.2f} higher (an association, not proof of a cause).",
    ]
    return [sentence]


def _shares(contrast: Contrast, column: str | None) -> tuple[Figure, Figure]:
    selection = {"theme": contrast.theme, "polarity": contrast.polarity, "column": column}
    groups = selection | {"groups": [contrast.first, contrast.last]}
    return (
        Figure(percent(contrast.share), groups | {"count": contrast.count}),
        Figure(
            percent(contrast.other_share), groups | {"outside": True, "count": contrast.other_count}
        ),
    )

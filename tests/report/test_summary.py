from dataclasses import replace
from datetime import date, timedelta
from random import Random

import pandas as pd
import polars as pl
import pytest
from pytest import approx

from aspectra import AspectraError, Result, summarize
from aspectra.report import wording
from tests.report.worked import GREAT, LATE, LOUD, themed, worked_example


@pytest.fixture(scope="module")
def summary():
    return summarize(iter(worked_example()), by="branch")


def pick(table, *columns):
    return [tuple(line[column] for column in columns) for line in table]


def said(sentences):
    return ["".join(map(str, sentence)) for sentence in sentences]


def dated(*days):
    return summarize([themed(*GREAT, date=str(day)) for day in days])


def test_every_row_is_accounted_for(summary):
    assert dict(pick(summary.rows, "outcome", "rows")) == {
        "opinions": 58,
        "nothing_found": 2,
        "empty": 2,
        "unsupported_language": 1,
        "error": 1,
    }
    assert summary.analysed == 60


def test_a_review_counts_once_for_a_theme(summary):
    assert pick(summary.themes, "theme", "reviews", "complaints", "praise") == [
        ("Pizza", 35, 0, 32),
        ("Delivery", 14, 14, 0),
        ("Noise", 10, 10, 0),
        (None, 1, 0, 1),
    ]
    assert pick(summary.themes, "share", "net_sentiment")[0] == (35 / 60, 32 / 35)


def test_top_complaints_come_with_the_reviewers_words(summary):
    assert pick(summary.top("negative"), "theme", "reviews", "phrases") == [
        ("Delivery", 14, ["delivery was late", "Slow courier", "careless driver"]),
        ("Noise", 10, ["music is too loud"]),
    ]


def test_rating_effect_is_the_mean_of_all_minus_the_mean_without(summary):
    assert summary.mean_rating == approx(238 / 60)
    assert pick(summary.rating_effects, "theme", "polarity", "reviews", "effect") == [
        ("Delivery", "negative", 14, approx(238 / 60 - 214 / 46)),
        ("Noise", "negative", 10, approx(238 / 60 - 198 / 50)),
        ("Pizza", "positive", 32, approx(238 / 60 - 82 / 28)),
    ]
    # p = 14/60, gap = -2.938, variances 0.5275 and 0.5430, t(13) = 2.160: a margin of 0.364
    assert pick(summary.rating_effects, "low", "high")[0] == approx((-1.050, -0.321), abs=0.002)


def test_trends_and_what_is_rising(summary):
    delivery = [line for line in summary.trends if line["theme"] == "Delivery"]
    assert pick(delivery, "period", "reviews", "complaints") == [
        ("Jan 2026", 10, 2),
        ("Feb 2026", 10, 0),
        ("Mar 2026", 10, 0),
        ("Apr 2026", 10, 0),
        ("May 2026", 10, 6),
        ("Jun 2026", 10, 6),
    ]
    assert pick(summary.changes, "theme", "polarity", "since", "share", "other_share") == [
        ("Delivery", "negative", "May 2026", 12 / 20, 2 / 40),
        ("Pizza", "positive", "May 2026", 0, 32 / 40),
    ]


def test_comparison_by_a_column(summary):
    noise = [line for line in summary.comparison if line["theme"] == "Noise"]
    assert pick(noise, "column", "group", "reviews", "complaints", "mean_rating") == [
        ("branch", "North", 30, 0, approx(119 / 30)),
        ("branch", "South", 30, 10, approx(119 / 30)),
    ]
    assert pick(summary.differences, "theme", "group") == [("Noise", "South")]


def test_the_opening_in_plain_words(summary):
    assert said([*wording.headlines(summary), *wording.findings(summary)]) == [
        "The most complaints are about Delivery, in 14 reviews (23%).",
        "The most praise is for Pizza, in 32 reviews (53%).",
        "Complaints about Delivery go with the biggest drop in rating: without those 14 reviews, "
        "the mean is 0.69 higher (an association, not proof of a cause).",
        "Complaints about Delivery are rising: 60% of the 20 reviews from May 2026 on, "
        "against 5% before.",
        "Complaints about Noise are more common where branch is South: 33% of 30 reviews, "
        "against 0% of the rest.",
    ]


def test_a_tie_has_no_single_winner():
    sentence, _ = said(wording.headlines(summarize([themed(*LATE), themed(*LOUD)])))
    assert "Delivery" in sentence and "Noise" in sentence


def test_a_handful_of_reviews_makes_no_claim():
    results = [themed(*GREAT, rating=5, date="2026-01-05", shop="A") for _ in range(200)]
    results += [themed(*LATE, rating=1, date="2026-06-05", shop="B") for _ in range(9)]
    summary = summarize(results, by="shop")
    assert wording.findings(summary) == summary.changes == summary.differences == []
    assert {line["low"] for line in summary.rating_effects} == {None}


def test_chance_is_rarely_called_a_trend_or_a_drop_in_rating():
    random, trends, drops = Random(0), 0, 0
    kinds = [themed("Bad.", (None, "Bad", "negative", f"Theme {n}")) for n in range(12)]
    for _ in range(60):
        metas = [
            {"date": f"2026-{random.randint(1, 12):02}-01", "rating": random.randint(1, 5)}
            for _ in range(400)
        ]
        summary = summarize(replace(random.choice(kinds), meta=meta) for meta in metas)
        trends += bool(summary.changes)
        drops += any("drop" in sentence for sentence in said(wording.findings(summary)))
    assert trends <= 5 and drops <= 5


def test_a_sudden_rise_in_the_last_period_is_dated_to_it():
    results = [
        themed(*(LATE if n < (30 if month == 12 else 2) else GREAT), date=f"2026-{month:02}-01")
        for month in range(1, 13)
        for n in range(60)
    ]
    assert pick(summarize(results).changes, "theme", "since")[0] == ("Delivery", "Dec 2026")


@pytest.mark.parametrize(
    ("days", "count", "first"),
    [
        (10, 10, "7 Jan 2026"),
        (60, 9, "5 Jan 2026"),  # a Monday
        (365, 13, "Jan 2026"),
        (1000, 11, "Q1 2026"),
        (3000, 9, "2026"),
        (9000, 20, "2031 or earlier"),
    ],
)
def test_periods_suit_the_span_of_the_dates(days, count, first):
    periods = dated(*(date(2026, 1, 7) + timedelta(n * days // 300) for n in range(300))).periods
    assert (len(periods.labels), periods.labels[0], sum(periods.reviews)) == (count, first, 300)


def test_stray_dates_are_counted_without_stretching_the_periods():
    periods = dated("1970-01-01", *["2026-01-05", "2026-06-05"] * 40, "2206-03-01", "?").periods
    assert periods.labels[::5] == ["Jan 2026 or earlier", "Jun 2026 or later"]
    assert periods.reviews == [41, 0, 0, 0, 0, 41]


def test_rare_and_blank_values_keep_their_reviews():
    versions = [f"v{n}" for n in range(2, 13)] * 2 + ["x", "y", "z", "", None]
    [by] = summarize([themed(*GREAT, app=version) for version in versions], by="app").columns
    assert by.labels == [*(f"v{n}" for n in range(2, 13)), "3 others", "(blank)"]
    assert by.reviews == [*[2] * 11, 3, 2]


def test_an_unknown_column_is_named():
    with pytest.raises(AspectraError, match=r"no column 'Branch'.*Did you mean 'branch'"):
        summarize(worked_example(), by=["Branch"])


def test_given_themes_replace_those_of_the_results():
    results = worked_example()
    summary = summarize(results, themes={"Shipping": "delivery, courier, driver"})
    assert pick(summary.top("negative"), "theme", "reviews") == [("Shipping", 14)]
    assert results == worked_example()


def test_themes_are_discovered_when_the_results_have_none():
    results = [
        replace(result, opinions=[replace(o, theme=None) for o in result.opinions])
        for result in worked_example()
    ]
    summary = summarize(results)
    assert "deliver" in summary.ranked("negative")[0].lower()
    assert set(summary.ranked("negative")) <= set(summary.descriptions)


def test_nothing_to_say_gives_empty_tables():
    tables = summarize([Result("Hello.")]).tables()
    assert [name for name, table in tables.items() if table] == ["rows"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_data_frames_accept_every_table(summary, frame):
    for table in summary.tables().values():
        assert frame(table).shape == (len(table), len(table[0]))

"""A worked example, small enough to count by hand.

| Rows | Text                 | Rating   | Months           | Branch |
|------|----------------------|----------|------------------|--------|
| 12   | late delivery        | 1 and 2  | May, June        | both   |
| 2    | delivery, twice      | 3        | January          | North  |
| 30   | great pizza          | 5        | January to April | both   |
| 10   | loud music           | 4        | spread           | South  |
| 3    | pizza, neutral       | none     | spread           | North  |
| 1    | in no theme          | 5        | April            | North  |
| 2    | no opinion           | 4        | May, June        | North  |
| 4    | not analysed         | 5, 5, 1  | June             | North  |

So 60 reviews are analysed, 10 a month, and 60 rows have a rating, with a sum of 238.
"""

from dataclasses import replace

from aspectra import Result
from tests.samples import record

LATE = "😍😍 Nice box. The delivery was late.", ("delivery", "late", "negative", "Delivery")
TWICE = (
    "Slow courier, careless driver, tasty pizza.",
    ("courier", "Slow", "negative", "Delivery"),
    ("driver", "careless", "negative", "Delivery"),
    ("pizza", "tasty", "positive", "Pizza"),
)
GREAT = "Great pizza.", ("pizza", "Great", "positive", "Pizza")
LOUD = "The music is too loud.", ("music", "too loud", "negative", "Noise")
OKAY = "The crust is okay.", ("crust", "okay", "neutral", "Pizza")
LOVED = "Loved it!", (None, "Loved", "positive", None)


def themed(text, *opinions, **meta):
    result = record(text, *(opinion[:3] for opinion in opinions))
    found = [replace(o, theme=given[3]) for o, given in zip(result.opinions, opinions, strict=True)]
    return Result(text, found, meta=meta)


def worked_example():
    plan = [
        *[(LATE, 1, 5, "North"), (LATE, 2, 6, "North")] * 3,
        *[(LATE, 1, 5, "South"), (LATE, 2, 6, "South")] * 3,
        *[(TWICE, 3, 1, "North")] * 2,
        *[(GREAT, 5, month, "North") for month in [1, 2, 3, 4] * 4],
        *[(GREAT, 5, month, "South") for month in [1, 2, 3, 4] * 3 + [2, 3]],
        *[(LOUD, 4, month, "South") for month in [1, 2, 3, 4, 5, 5, 5, 6, 6, 6]],
        *[(OKAY, None, month, "North") for month in [2, 3, 4]],
        (LOVED, 5, 4, "North"),
        *[(("Do you open on Mondays?",), 4, month, "North") for month in [5, 6]],
    ]
    results = [
        themed(*said, rating=rating, date=f"2026-{month:02}-15", branch=branch)
        for said, rating, month, branch in plan
    ]
    june = {"date": "2026-06-20", "branch": "North"}
    results += [
        Result("", status="empty", meta=june | {"rating": 5}),
        Result("", status="empty", meta=june | {"rating": 5}),
        Result("Sehr schlecht.", status="unsupported_language", meta=june | {"rating": 1}),
        Result("a,b", status="error", error="too many cells", meta=dict(june)),
    ]
    for row, result in enumerate(results, 1):
        result.row = row
        result.meta |= {"id": f"order-{row}", "email": f"buyer{row}@example.com"}
    return results

"""Files as the review and survey platforms export them."""

import csv
import gzip
import io
import json
from datetime import datetime

import polars
import pytest

from aspectra import AspectraError
from aspectra.tables import Layout, read_reviews


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_google_play_console(read):
    reply = "We are sorry to hear that, please write to our support team and we will help you."
    content = (
        "Package Name,App Version Name,Reviewer Language,Device,Review Submit Date and Time,"
        "Review Submit Millis Since Epoch,Review Last Update Date and Time,Star Rating,"
        "Review Title,Review Text,Developer Reply Date and Time,Developer Reply Text,Review Link\n"
        "com.example,2.1,en,a5,2026-03-14T09:00:00Z,1773478800000,2026-04-01T09:00:00Z,5,,,,,\n"
        "com.example,2.1,en,a5,2026-03-15T09:00:00Z,1773565200000,2026-04-01T09:00:00Z,1,"
        f'Crashes,Logs me out 😡,2026-03-16T09:00:00Z,"{reply}",https://example.com/r/1\n'
    )
    assert read(content, encoding="utf-16") == [
        ("", {"rating": 5, "date": "2026-03-14"}),
        ("Crashes\n\nLogs me out 😡", {"rating": 1, "date": "2026-03-15"}),
    ]


@pytest.mark.parametrize("name", ["dump.json", "dump.jsonl", "dump.json.gz", "dump"])
@pytest.mark.parametrize(
    "record",
    [
        {"reviewerID": "A1", "summary": "Meh", "overall": 2.0, "reviewTime": "09 13, 2009"},
        {"helpful": [0, 1], "summary": "Meh", "overall": 2, "unixReviewTime": 1252800000},
        {"user_id": "A1", "title": "Meh", "rating": 2.0, "timestamp": 1252800000123, "images": []},
    ],
)
def test_amazon_dumps(read, name, record):
    key = "text" if "title" in record else "reviewText"
    content = (json.dumps(record | {key: "Weak zip.<br />Nice cover."}) + "\n").encode() * 2
    content = gzip.compress(content) if name.endswith(".gz") else content
    expected = ("Meh\n\nWeak zip.<br />Nice cover.", {"rating": 2, "date": "2009-09-13"})
    assert read(content, name) == [expected] * 2


@pytest.mark.parametrize("name", ["trustpilot.csv", "trustpilot.xlsx"])
def test_trustpilot(read, name):
    header = "Review Id,Review Created (UTC),Review Consumer User Id,Review Username,"
    header += "Review User Email,Review Title,Review Content,Review Stars,Company Response,"
    header += "Company Reply Date (UTC),Reference Id"
    reply = "Thank you for taking the time to tell us, we have passed this on to the depot."
    row = ["6f1", datetime(2026, 3, 4, 23, 5), "u9", "user nine", "nine@example.com", "Late"]
    rows = [header.split(","), [*row, "Slow van", 2, reply, datetime(2026, 3, 9), "o-1"]]
    content = {"Reviews": rows} if name.endswith("xlsx") else as_csv(rows)
    meta = {"rating": 2, "date": "2026-03-04", "id": "6f1"}
    assert read(content, name) == [("Late\n\nSlow van", meta)]


@pytest.mark.parametrize("import_row", [True, False])
def test_qualtrics(read, import_row):
    ids = ["StartDate", "RecordedDate", "Progress", "ResponseId", "Q1", "Q2", "Q3"]
    wording = ["Start Date", "Recorded Date", "Progress", "Response ID"]
    wording += ["How would you rate your stay?", "What did you like?", "What should we change?"]
    rows = [
        ids,
        wording,
        *[[json.dumps({"ImportId": name}) for name in ids]] * import_row,
        [
            "2026-05-01 10:00",
            "2026-05-02 10:00",
            100,
            "R_1",
            4,
            "The pool was warm",
            "Fix the lift",
        ],
        ["2026-05-03 10:00", "2026-05-03 11:00", 100, "R_2", 2, "", "The beds are too hard"],
    ]
    assert read(as_csv(rows)) == [
        ("The pool was warm\n\nFix the lift", {"rating": 4, "date": "2026-05-02", "id": "R_1"}),
        ("The beds are too hard", {"rating": 2, "date": "2026-05-03", "id": "R_2"}),
    ]
    for name in ("Q3", "what should we change"):
        assert read(as_csv(rows), text=[name])[0][0] == "Fix the lift"


def test_surveymonkey(read):
    rows = [
        ["Respondent ID", "End Date", "Email Address", "Rate us", "", "Anything else?"],
        ["", "", "", "Overall", "Speed", "Open-Ended Response"],
        ["114", "11/20/2026 09:15:02 AM", "a@example.com", "4", "2", "Slow checkout"],
        ["115", "11/02/2026 01:00:00 PM", "", "5", "5", "Helpful staff"],
    ]
    speed = "Rate us - Speed"
    assert read(as_csv(rows), keep=[speed]) == [
        ("Slow checkout", {"rating": 4, "date": "2026-11-20", "id": "114", speed: "2"}),
        ("Helpful staff", {"rating": 5, "date": "2026-11-02", "id": "115", speed: "5"}),
    ]


def test_google_forms(read):
    rows = [
        ["Timestamp", "What is your name?", "How satisfied are you?", "Would you come again?"],
        ["2026/11/20 9:15:02 AM GMT+1", "the first of the guests", "3", "Yes, probably"],
        ["2026/11/21 11:59:00 PM GMT+1", "the second of the guests", "5", "No"],
    ]
    answers = ["Tell us about your visit.", "The queue was far too long", "Lovely coffee"]
    assert read(as_csv([*row, answer] for row, answer in zip(rows, answers, strict=True))) == [
        (answers[1], {"rating": 3, "date": "2026-11-20"}),
        (answers[2], {"rating": 5, "date": "2026-11-21"}),
    ]


TEXTS = ["The chef’s crème brûlée – superb…", "Cold soup; slow, rude staff.\nNever again."]
CLEAN = [
    (TEXTS[0], {"rating": 4, "date": "2018-07-30"}),
    (TEXTS[1], {"rating": 1.5, "date": "2019-10-09"}),
]


def table(ratings=("4", "1.5"), dates=("2018-07-30", "2019-10-09")):
    return [["Review", "Rating", "Date"], *map(list, zip(TEXTS, ratings, dates, strict=True))]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(table(), delimiter="\t"),
        as_csv(table(), delimiter="|", quoting=csv.QUOTE_ALL, lineterminator="\r"),
        as_csv(table(("4,0", "1,5"), ("30.07.2018", "09.10.2019")), delimiter=";"),
        "sep=;\n" + as_csv(table(), delimiter=";"),
        as_csv(table()).encode("cp1252"),
        as_csv(table()).encode("utf-8-sig"),
        as_csv(table(), delimiter="\t").encode("utf-16-le"),
        as_csv(table(("4.0 out of 5 stars", "1.5 out of 5 stars"))),
        as_csv(table(dates=("30-Jul-18", "9 October 2019"))),
        as_csv(table(dates=("30/07/2018", "09/10/2019"))),
        as_csv(table(dates=("7/30/18", "10/9/19"))),
        "Reviews\n\n" + as_csv(table()),
        "Reviews,,\nExported,2020-01-01,\n,,\n" + as_csv(table()),
        "Guest reviews, summer, all branches\nSource,Website\n" + as_csv(table()),
        as_csv([*table()[:2], [], ["", "", ""], table()[0], table()[2], ["Total", "5.5", ""]]),
        as_csv([table()[0], ["", "(stars)", ""], *table()[1:]]),
        as_csv([*row, ""] for row in table()),
    ],
)
def test_scraped_or_saved_again(read, content):
    assert read(content) == CLEAN


def test_ten_point_scales_stay_as_they_are(read):
    rows = read(as_csv(table(("8/10", "10"))))
    assert [meta["rating"] for _, meta in rows] == [8, 10]


def test_pros_and_cons_are_both_read(save):
    path = save("headline,pros,cons,job title\nFine,Good pay,Long hours,Senior shift manager\n")
    [review] = read_reviews(path)
    assert review.record.text == "Fine\n\nGood pay\n\nLong hours"
    assert review.starts == (("headline", 0), ("pros", 6), ("cons", 16))


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.jsonl", "a.xlsx", "a.parquet"])
def test_cells_that_look_missing_are_text(read, name):
    cells = ["N/A", "null", "None", "10", "NaN"]
    parquet = io.BytesIO()
    polars.DataFrame({"text": cells}).write_parquet(parquet)
    content = {
        "a.csv": as_csv([["id", "text"], *enumerate(cells)]),
        "a.txt": "\n".join(cells),
        "a.jsonl": "\n".join(json.dumps({"text": cell}) for cell in cells),
        "a.xlsx": {"Sheet1": [["text"], ["N/A"], ["null"], ["None"], [10], ["NaN"]]},
        "a.parquet": parquet.getvalue(),
    }
    assert [text for text, _ in read(content[name], name)] == cells


@pytest.mark.parametrize(
    "document",
    [
        [{"text": "Good", "stars": 5}, {"text": "Bad", "stars": 1}],
        {
            "total": 2,
            "data": {"reviews": [{"text": "Good", "stars": 5}, {"Text": "Bad", "stars": 1}]},
        },
        [
            {"review": {"text": t, "stars": s}, "user": {"id": 1}}
            for t, s in (("Good", 5), ("Bad", 1))
        ],
        {"text": {"0": "Good", "1": "Bad"}, "stars": {"0": 5, "1": 1}},
        {"text": ["Good", "Bad"], "stars": [5, 1]},
        {"columns": ["text", "stars"], "data": [["Good", 5], ["Bad", 1]]},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_shapes_of_json(read, document, indent):
    expected = [("Good", {"rating": 5}), ("Bad", {"rating": 1})]
    assert read(json.dumps(document, indent=indent), "reviews.json") == expected


def test_the_sheet_with_reviews_is_found(read):
    sheets = {"About": [["Exported for the board"]], "Empty": [], "May": [[], [None, "Report"]]}
    sheets["May"] += [[None, *row] for row in table((4, 1.5))]
    assert read(sheets, "book.xlsx") == CLEAN
    sheets["June"] = table()[:2]
    with pytest.raises(AspectraError, match=r"May, June.*--sheet"):
        read(sheets, "book.xlsx")
    assert read(sheets, "book.xlsx", sheet="June") == CLEAN[:1]
    with pytest.raises(AspectraError, match="Did you mean 'June'"):
        read(sheets, "book.xlsx", sheet="Jun")


def test_what_was_chosen_and_passed_over_is_said(save):
    path = save("Export\nid,text,stars\n1,Good,lots\n\n2,Bad,1\n3,Fine,3\n")
    reviews = read_reviews(path, Layout(id="none"))
    assert len(list(reviews)) == reviews.count() == 3
    assert reviews.describe() == f"{path}: text 'text', rating 'stars'"
    assert reviews.notes() == [
        "Lines that are not counted as rows: 1 title, 1 blank.",
        "Cells that are no rating, and were left blank: 1, such as 'lots' in row 1.",
    ]


@pytest.mark.parametrize("first", ["Terrible feedback", "Why is it so slow?", "Where is my order?"])
def test_a_first_review_that_resembles_a_name_is_kept(read, first):
    assert [text for text, _ in read(f"{first}\nGreat lens.\n")] == [first, "Great lens."]


def test_a_footer_with_the_mean_is_no_review(read):
    rows = read("review,rating\nGreat lens.,5\nAverage,3\nAverage,4.33\n")
    assert [meta["rating"] for _, meta in rows] == [5, 3]


def test_dates_with_a_short_year_first_are_not_misread(read):
    with pytest.raises(AspectraError, match="year of two digits"):
        read("review,date\n" + "".join(f"Great lens.,26/03/{day:02}\n" for day in range(1, 20)))

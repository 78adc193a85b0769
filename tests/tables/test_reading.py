"""No row is lost, merged or misread, whatever state the file is in."""

import csv
import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra import AspectraError
from aspectra.tables import Layout, read_reviews, read_table
from aspectra.tables.dates import readings
from aspectra.tables.folder import ReviewFolder
from aspectra.tables.formats import parquet
from aspectra.tables.ratings import parse_rating

TRICKY = st.text(st.sampled_from("ab 1,;\t|\"'\r\n\\é😀{[\u2028"), max_size=20)


def texts(rows):
    return [text for text, _ in rows]


@given(cells=st.lists(TRICKY, min_size=1, max_size=8), separator=st.sampled_from(",;\t|"))
def test_any_well_formed_csv_reads_as_written(tmp_path_factory, cells, separator):
    rows = [[str(place), cell, "x"] for place, cell in enumerate(cells)]
    path = tmp_path_factory.getbasetemp() / "property.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "text", "shop"], *rows])
    table = read_table(path)
    assert (table.header, list(table.rows)) == (["id", "text", "shop"], rows)


@given(st.binary(max_size=60) | TRICKY.map(str.encode), st.sampled_from(["csv", "json", "txt"]))
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"property.{suffix}"
    path.write_bytes(content)
    try:
        places = [review.record.row for review in read_reviews(path)]
    except AspectraError as error:
        assert path.name in str(error) and "\n" not in str(error)
    else:
        assert places == list(range(1, len(places) + 1))


@pytest.mark.parametrize(
    "cells",
    [
        ['"Great phone', "Weak battery", "Loud speaker"],
        ['"Great phone', "Weak battery", 'The screen is 6"'],
        ['"Great phone', "Weak battery", 'A "smart" case'],
        ['"Great" is too kind', "Weak battery", 'So "good"'],
        ["Good food, bad wine, no view", "Weak battery", "Loud speaker"],
    ],
)
def test_stray_quotes_and_commas_swallow_no_row(read, cells):
    content = "id,text,stars\n" + "".join(f"{i},{cell},4\n" for i, cell in enumerate(cells))
    assert read(content) == [(cell, {"rating": 4, "id": str(i)}) for i, cell in enumerate(cells)]


def test_a_row_that_cannot_be_cut_gets_a_status(save):
    rows = [r.record for r in read_reviews(save("id,text,stars\n1,Good,5\n2,a,b,1\n3,Short\n"))]
    assert [(r.text, r.status) for r in rows] == [
        ("Good", "ok"),
        ("2,a,b,1", "error"),
        ("Short", "ok"),
    ]
    assert "4 cells" in rows[1].error


@pytest.mark.parametrize("header", ["", "text\n", "Guest comments\n", "How was it?\n"])
def test_one_column_keeps_its_commas_and_blanks(read, header):
    lines = ["Good food, bad wine", "", "Nice, clean", "Small, dark"]
    assert texts(read(header + "\n".join(lines) + '\n""\n\n')) == [*lines, ""]


def test_a_table_without_a_header_loses_no_row(read):
    assert texts(read("1,The soup was cold,2\n2,We loved the view,5\n")) == [
        "The soup was cold",
        "We loved the view",
    ]


@pytest.mark.parametrize(
    "content",
    [
        ",text\n0,Good\n1,Bad\n",
        "Customer reviews, March 2024\n\ntext,shop\nGood,York\nBad,Hull\n",
        "Review,Response\nGood,Thank you so much for this\nBad,We are sorry about that\n",
        gzip.compress(b"text\nGood\n") + gzip.compress(b"Bad\n") + bytes(9),
    ],
)
def test_small_files_of_awkward_shapes(read, content):
    assert texts(read(content)) == ["Good", "Bad"]


def test_every_review_has_unquoted_commas(read):
    assert texts(read("id,text\n1,Good, cheap\n2,Bad, slow\n")) == ["Good, cheap", "Bad, slow"]


def test_plain_text_is_a_review_a_line(read):
    lines = ['"Great" food, slow service', "", "[Update] Fixed, thanks", "Cheap, cheerful"]
    assert texts(read("\r\n".join(lines), "reviews.txt")) == lines


@pytest.mark.parametrize("name", ["reviews.jsonl", "reviews.json", "reviews"])
def test_json_lines_of_bare_strings(read, name):
    lines = ["Easy\nGood hours", 'A "lunch"', "", "half an emoji \ud83d", None]
    content = "".join(json.dumps(line) + "\n" for line in lines)
    assert texts(read(content, name)) == [line or "" for line in lines]


def test_a_broken_json_line_costs_only_its_row(save):
    content = '{"text": "Good"}\n{"text": "cut\n' + "[" * 100_000 + '\n{"text": "Bad"}\n'
    rows = [review.record for review in read_reviews(save(content, "reviews.jsonl"))]
    assert [row.status for row in rows] == ["ok", "error", "error", "ok"]


def test_long_files_are_read_across_blocks(read):
    lines = [f"Review {place} of many" for place in range(9_000)] + ["Café", "word " * 40_000]
    assert texts(read("text\r\n" + "\r\n".join(lines), encoding="cp1252")) == lines
    assert texts(read(json.dumps([{"text": line} for line in lines]), "all.json")) == lines


def test_the_order_of_day_and_month_is_never_guessed(read):
    content = "text,date\n" + "Fine,03/04/2024\n" * 1_500
    with pytest.raises(AspectraError, match=r"'03/04/2024'.*--date-order"):
        read(content)
    assert read(content, date_order="mdy")[0][1] == {"date": "2024-03-04"}
    assert read(content + "Fine,25/04/2024\n")[0][1] == {"date": "2024-04-03"}
    assert read(content, date="none")[0][1] == {}


@pytest.mark.parametrize(
    "cell",
    [
        "2018-07-30T23:30:00-05:00",
        "20180730",
        "2018年7月30日",
        "Monday, July 30th, 2018",
        "Reviewed in the United Kingdom on 30 July 2018",
        "Mon Jul 30 20:19:24 +0000 2018",
        "30. Juli 2018",
        "30JUL2018",
        "30/7/18 14:02",
        "43311.5",
        "1532908800",
    ],
)
def test_spellings_of_a_date(cell):
    assert {day.isoformat() for day in readings(cell).values()} == {"2018-07-30"}


@pytest.mark.parametrize("cell", ["2 weeks ago", "4.5", "31/02/2020", "1.2.3", "12345", "may be"])
def test_what_is_no_date(cell):
    assert not readings(cell)


def test_spellings_of_a_rating():
    cells = ["4", " 4,0 ", "4/5", "Rated 4 out of 5 stars", "★★★★☆", "FOUR", "4 - Good", "4E+00"]
    assert [parse_rating(cell) for cell in cells] == [4] * len(cells)
    assert [parse_rating(cell) for cell in ("NaN", "inf", "4 days late", "2024-01")] == [None] * 4


def test_columns_that_are_not_the_review(read):
    header = "title,description,review,comment,Response from owner,reviewer_id\n"
    rows = [
        f"Oak desk,A desk of solid oak,{i},Leg {i} wobbles,We are sorry {i},u{i}\n"
        for i in range(8)
    ]
    assert read(header + "".join(rows))[0] == ("Leg 0 wobbles", {})


def test_a_kept_column_does_not_pass_for_the_rating(read):
    rows = read("text,stars,rating,Shop\nGood,5,PG, York\n", keep=["rating", "shop"])
    assert rows == [("Good", {"rating": 5, "rating (kept)": "PG", "Shop": "York"})]


def zipped(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("xl/sharedStrings.xml", content)
    return archive.getvalue()


BAD = {
    "no column 'txt'. Its columns are id, text. Did you mean 'text'": ("id,text\n1,a", ["txt"]),
    "No column.*--text-column": ("sku,price\n1,2.5\n", []),
    "Several columns.*: a, b.*--text-column": ("a,b\nthe soup was cold,we liked the view\n", []),
    "is empty": ("", []),
    "is not text": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(99), []),
    "not valid JSON": ('[{"text": "Good"}, {"text": ', []),
    "nested too deeply": ("[" * 100_000, []),
    "damaged .it is cut short": (gzip.compress(b"text\nGood food\n")[:-12], []),
    "damaged .*Parquet": (b"PAR1 and no more", []),
    "as a workbook": (zipped("<a/>"), []),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_files_name_the_cause(read, message):
    content, text = BAD[message]
    with pytest.raises(AspectraError, match=message):
        read(content, text=text)


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_a_bomb_is_refused_before_any_row_is_given(save, pack):
    with pytest.raises(AspectraError, match="unpacks to more than 200 times"):
        read_table(save(pack(b"a\n" * 17_000_000)))


SAID = [
    "The soup was cold and bland",
    "Lovely staff and a great view",
    "Parking costs far too much",
]


@pytest.mark.parametrize(
    "others",
    [["negative", "positive", "negative"], ["neutral", "positive", ""], ["Ann", "Bo", "Cy"]],
)
def test_a_first_review_with_no_full_stop_is_no_header(read, others):
    content = "".join(f"{text},{other}\n" for text, other in zip(SAID, others, strict=True))
    assert texts(read(content)) == SAID


def test_a_first_review_with_no_rating_or_date_is_no_second_header(read):
    content = "text,rating,date\nBad,Not rated,a week ago\n" + "Good,5,2024-01-01\n" * 3
    assert texts(read(content)) == ["Bad", "Good", "Good", "Good"]


@pytest.mark.parametrize(
    "question",
    [
        "What is your first and last name?",
        "Who served you today?",
        "Where do you live?",
        "How can we contact you?",
        "Please leave your contact details",
    ],
)
def test_personal_questions_are_not_review_text(read, question):
    rows = "".join(f"Guest of room {i},{text}\n" for i, text in enumerate(SAID))
    assert texts(read(f"{question},How was your stay?\n{rows}")) == SAID


def test_an_email_address_is_no_id(read):
    assert read("ID,Comment\none@example.com,Good\n") == [("Good", {})]


def test_a_damaged_row_shows_no_column_that_was_not_asked_for(save):
    [review] = read_reviews(save("email,text,stars\none@example.com,Good,cheap,4\n"))
    assert (review.record.text, review.record.status) == ("", "error")


@pytest.mark.parametrize("name", ["Food comments", "Comments", "Suggestions for improvement"])
def test_further_comments_are_read_but_not_the_companys_or_ticks(read, name):
    content = (
        f"Comments,{name},Manager comments,positive\nCold soup,Add more salt,Guest was rung,no"
    )
    assert texts(read(content)) == ["Cold soup\n\nAdd more salt"]


def test_dates_with_dots_follow_their_file(read):
    content = "text,date\nFine,03.04.2024\n"
    assert read(content)[0][1] == {"date": "2024-04-03"}
    assert read(content + "Fine,03.25.2024\n")[0][1] == {"date": "2024-03-04"}
    assert read(content, date_order="mdy")[0][1] == {"date": "2024-03-04"}


def test_a_second_header_that_spells_out_the_first_is_no_review(read):
    content = "StartDate,Score,Feedback\nStart Date,Your mark,Let us know\n2024-01-01,5,Good\n"
    assert texts(read(content)) == ["Good"]


def test_a_parquet_file_that_unpacks_too_far_is_refused(tmp_path):
    path = tmp_path / "packed.parquet"
    parquet.write(["text"], [["a" * 1_000_000]] * 40, path, {})
    with pytest.raises(AspectraError, match="unpacks to more than 200 times"):
        list(read_reviews(path))


def test_a_workbook_with_a_damaged_index_is_refused(tmp_path):
    path = tmp_path / "damaged.xlsx"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    data = bytearray(path.read_bytes())
    data[data.index(b"PK\x01\x02") + 6] = 255  # the version needed to unpack it
    path.write_bytes(data)
    with pytest.raises(AspectraError, match="cannot be read as a workbook"):
        list(read_reviews(path))


def test_linked_folders_are_read_and_each_only_once(tmp_path):
    for name in "exports", "archive":
        (tmp_path / name).mkdir()
        (tmp_path / name / "reviews.csv").write_text(f"text\nA review in {name}.\n")
    (tmp_path / "exports/old").symlink_to(tmp_path / "archive")
    (tmp_path / "archive/back").symlink_to(tmp_path / "exports")
    texts = [review.record.text for review in ReviewFolder(tmp_path / "exports", Layout())]
    assert texts == ["A review in archive.", "A review in exports."]

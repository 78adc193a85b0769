import csv
import zipfile
from dataclasses import replace

import pandas
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectra import AspectraError, Opinion, Result, Span
from aspectra.tables import read_results, to_columns, to_rows, write_results
from aspectra.tables.formats import workbook
from tests.samples import record

FORMATS = [".jsonl", ".csv", ".xlsx", ".parquet"]
FORMULA = '=HYPERLINK("http://example.com") is great'


def results():
    first = record("Good food, bad wine", ("food", "Good", "positive"), ("wine", "bad", "negative"))
    first.opinions[0] = replace(first.opinions[0], confidence=0.98, theme="Food", column="pros")
    found = [
        first,
        record("Way overpriced", (None, "overpriced", "negative")),
        record(FORMULA, ("=HYPERLINK", None, "neutral")),
        Result("N/A"),
        Result("N/A"),
        Result("", status="empty"),
        Result("Muy bueno", status="unsupported_language"),
        Result("1,2", status="error", error="too many cells"),
    ]
    for row, result in enumerate(found, 1):
        result.row, result.meta = row, {"status": "-open", "@shop": "007", "meta.x": ""}
    first.meta |= {"rating": 4.5, "date": "2026-03-04", "id": "0012"}
    found[1].meta["date"] = "2026-03-25"
    return found


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("given", [results(), []])
def test_results_read_back_whole(tmp_path, suffix, given):
    write_results(iter(given), path := tmp_path / f"out{suffix}")
    assert list(read_results(path)) == given
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=25)
@given(st.lists(st.text("a1 '=+-@\t\r\n\",;\0\x1b\x85é😀<&", min_size=1), min_size=1, max_size=9))
def test_any_text_reads_back_unchanged(tmp_path_factory, suffix, texts):
    given = [
        Result(t, [Opinion(Span.of(t, len(t) // 2, len(t)), None, None)], row=row, meta={"a": t})
        for row, t in enumerate(texts, 1)
    ]
    write_results(given, path := tmp_path_factory.getbasetemp() / f"property{suffix}")
    assert list(read_results(path)) == given


@pytest.mark.parametrize("suffix", FORMATS)
def test_half_an_emoji_keeps_the_offsets(tmp_path, suffix):
    given = record("\ud83d Solid hinge", ("hinge", "Solid", "positive"))
    write_results([given], path := tmp_path / f"out{suffix}")
    [back] = read_results(path)
    assert back.opinions == given.opinions
    assert back.text == (given.text if suffix == ".jsonl" else "\ufffd Solid hinge")


@pytest.mark.parametrize("suffix", FORMATS)
def test_cells_and_rows_beyond_excels_limits(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_LINES", 4)
    given = results()
    given[1] = replace(given[0], text=given[0].text + " long" * 30_000, row=2)
    given[3].text = "😀" * 20_000
    write_results(given, path := tmp_path / f"out{suffix}")
    assert list(read_results(path)) == given


def test_no_cell_is_a_formula(tmp_path):
    write_results(results(), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert f"'{FORMULA}" in cells and not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    write_results(results(), tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "HYPERLINK" in sheet and "<f>" not in sheet and "<hyperlink" not in sheet


def test_a_table_that_was_sorted_and_saved_again(tmp_path):
    write_results(results(), path := tmp_path / "out.csv")
    frame = pandas.read_csv(path, dtype=str, keep_default_na=False)
    frame["confidence"] = frame["confidence"].str.replace(".", ",")
    frame["date"] = frame["date"].replace({"2026-03-04": "3/4/2026", "2026-03-25": "3/25/2026"})
    frame.sort_values("expression").to_csv(path, sep=";", index=False)
    assert list(read_results(path)) == results()


def test_pandas_and_polars_accept_the_table(tmp_path):
    rows = to_rows(results())
    write_results(results(), tmp_path / "out.parquet")
    assert polars.read_parquet(tmp_path / "out.parquet").to_dicts() == rows
    assert polars.DataFrame(rows).to_dicts() == rows
    assert list(pandas.DataFrame(rows)["row"]) == [1, 1, 2, 3, 4, 5, 6, 7, 8]
    late = polars.DataFrame(to_columns([Result("")] * 200 + results()))
    assert late["aspect"].drop_nulls().to_list() == ["food", "wine", "=HYPERLINK"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_failure_leaves_the_old_file(tmp_path, suffix):
    def failing():
        yield from results()
        raise AspectraError("stopped")

    (path := tmp_path / f"out{suffix}").write_text("old")
    with pytest.raises(AspectraError):
        write_results(failing(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("content", ["id,text\n1,Good\n", '{"text": "Good"}\n', '{"text": '])
def test_a_file_of_something_else_is_refused(save, content):
    with pytest.raises(AspectraError, match="cannot be read as results"):
        list(read_results(save(content)))

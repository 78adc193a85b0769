import gzip
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra import AspectraError, Result, Span
from aspectra.corpora.formats import from_records, read_labels
from aspectra.corpora.formats.common import from_utf16, to_utf16
from aspectra.tables import write_results
from tests.samples import labelled, triplets


def read(text, **opinion):
    labels = from_records([{"text": text, "opinions": [opinion]}], "labels")
    return labels.records[0].opinions[0], [note.kind for note in labels.notes]


def lines(tmp_path, *items):
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(i if isinstance(i, str) else json.dumps(i) for i in items))
    return path


def test_null_is_implicit_and_a_missing_key_is_unlabelled():
    opinion, notes = read("Way overpriced", aspect=None, expression={"start": 4, "end": 14})
    assert (opinion.aspect, opinion.expression.text) == (None, "overpriced")
    assert (opinion.unlabelled, notes) == ({"polarity"}, [])


@pytest.mark.parametrize(
    ("spelling", "polarity"),
    [
        ("pos", "positive"),
        ("Positive", "positive"),
        ("NEU", "neutral"),
        ("-1", "negative"),
        (-1, "negative"),
        (0, "neutral"),
        (" neg ", "negative"),
    ],
)
def test_label_spellings(spelling, polarity):
    assert read("Fine.", aspect=None, polarity=spelling)[0].polarity == polarity


def test_unknown_polarities_are_refused_with_their_rows(tmp_path):
    good, bad = ({"text": "Fine.", "opinions": [{"polarity": p}]} for p in ("pos", "meh"))
    with pytest.raises(AspectraError, match=r"row 3: 'meh' is not a polarity.*mend: 5$"):
        read_labels(lines(tmp_path, good, "", bad, good, bad))


def test_zero_and_one_alone_are_ambiguous():
    with pytest.raises(AspectraError, match="negative or neutral"):
        from_records([{"text": "So.", "opinions": [{"polarity": 0}, {"polarity": 1}]}], "labels")


@pytest.mark.parametrize(
    ("text", "given_span", "span", "notes"),
    [
        ("👍 Solid hinge.", {"start": 9, "end": 14, "text": "hinge"}, (8, 13), ["mended"]),
        ("👍👍👍 ab ab", {"start": 7, "end": 9, "text": "ab"}, (7, 9), []),
        ("👍👍👍👍 ab ab ab", {"start": 9, "end": 11, "text": "ab"}, (5, 7), ["mended"]),
        ("👍 Solid hinge, weak lid.", {"start": 9, "end": 14}, (8, 13), ["mended"]),
        ("Solid hinge.", {"start": 6, "end": 10}, (6, 10), ["doubtful"]),
        ("Solid hinge.", {"start": 5, "end": 11}, (6, 11), ["mended"]),
        ("Solid hinge.", {"start": 6.0, "end": "11"}, (6, 11), []),
        ("Solid hinge.", {"start": 0, "end": 5, "text": "hinge"}, (6, 11), ["mended"]),
        ("Solid Hinge.", "hinge", (6, 11), []),
        ("The chef’s cafe\u0301.", "chef's café", (4, 16), []),
        ("Great value/quality.", {"start": 6, "end": 11, "text": "value"}, (6, 11), []),
        ("屏幕很清晰，但是电池不耐用。", {"start": 8, "end": 10}, (8, 10), []),
    ],
)
def test_a_span_is_placed(text, given_span, span, notes):
    opinion, found = read(text, aspect=given_span, polarity="pos")
    assert (opinion.aspect, found) == (Span.of(text, *span), notes)


@pytest.mark.parametrize(
    "span", ["lid", {"start": 6, "end": 11, "text": "lid"}, {"start": 6, "end": 99}, {"end": 3}, {}]
)
def test_a_span_that_marks_nothing_is_reported_and_the_rest_kept(span):
    opinion, notes = read("Solid hinge.", aspect=span, expression="Solid", polarity="pos")
    assert (notes, opinion.unlabelled) == (["unusable"], {"aspect"})
    assert triplets([opinion]) == [(None, "Solid", "positive")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "line 2 is not valid JSON"),
        ('{"opinions": []}', "row 2: the key 'text' is missing"),
        ('{"text": 5, "opinions": []}', "row 2: text must be a string"),
        ('{"text": "a", "opinions": "a"}', "row 2: opinions must be a list"),
        ('{"text": "a", "opinions": [{"polarty": "pos"}]}', "Did you mean 'polarity'"),
        ('{"text": "a", "opinions": [{"sentiment": "pos"}]}', "Did you mean 'polarity'"),
        ('{"text": "a", "opinions": [{"aspect": {"start": 0.5}}]}', "not a whole number"),
        ("7", "row 2: a row must be an object"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    good = {"text": "Fine.", "opinions": []}
    with pytest.raises(AspectraError, match=message):
        read_labels(lines(tmp_path, good, line, good))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_results_train_as_they_are(tmp_path, suffix):
    records = labelled()
    records[0].opinions[0] = replace(records[0].opinions[0], aspect=None, theme="Food")
    records += [Result("We came at six."), Result("=1+1 is what it costs"), records[1]]
    unread = [Result("", status="empty"), Result("Muy bueno", status="unsupported_language")]
    results = [replace(r, row=row) for row, r in enumerate(records + unread, 1)]
    write_results(results, tmp_path / f"results.{suffix}")
    labels = read_labels(tmp_path / f"results.{suffix}")
    assert [(r.text, triplets(r.opinions)) for r in labels.records] == [
        (r.text, triplets(r.opinions)) for r in records
    ]
    assert not any(o.unlabelled or o.category for r in labels.records for o in r.opinions)
    assert [note.kind for note in labels.notes] == ["skipped"] * 2


def test_a_row_that_the_model_could_not_read_counts_once_it_is_labelled():
    opinions = [{"aspect": "café", "polarity": "pos"}]
    row = {"text": "Buen café", "status": "unsupported_language", "opinions": opinions}
    [record] = from_records([row], "labels").records
    assert (record.status, len(record.opinions)) == ("ok", 1)


def test_a_text_without_the_opinions_key_is_not_a_text_without_opinions(tmp_path):
    labels = read_labels(lines(tmp_path, {"text": "Good."}, {"text": "Hi.", "opinions": []}))
    assert [record.row for record in labels.records] == [2]
    assert [(note.kind, note.row) for note in labels.notes] == [("skipped", 1)]


def test_a_list_and_a_gzipped_file_read_as_lines_do(tmp_path):
    content = json.dumps([record.to_dict() for record in labelled()], indent=2)
    (tmp_path / "labels.json.gz").write_bytes(gzip.compress(content.encode("utf-16")))
    records = read_labels(tmp_path / "labels.json.gz").records
    assert [record.opinions for record in records] == [record.opinions for record in labelled()]


@pytest.mark.parametrize("content", ["[]", '{"text": "Great food."}', '{"text": "A", "label": 1}'])
def test_a_file_without_labels_is_refused(tmp_path, content):
    with pytest.raises(AspectraError, match="has no label"):
        read_labels(lines(tmp_path, content))


@given(st.text("a 👍é中", min_size=1), st.data())
def test_utf16_offsets_are_those_of_the_encoding(text, data):
    bounds = tuple(sorted(data.draw(st.integers(0, len(text))) for _ in range(2)))
    units = tuple(len(text[:at].encode("utf-16-le")) // 2 for at in bounds)
    assert to_utf16(text, *bounds) == units
    assert from_utf16(text, *units) == bounds


@given(
    st.text("ab 👍(’İß", max_size=12),
    st.none() | st.text("ab 👍('İß", max_size=3),
    st.integers(-2, 14),
    st.integers(-2, 14),
)
def test_any_span_either_slices_the_text_or_is_reported(text, words, start, end):
    opinion, notes = read(text, aspect={"text": words, "start": start, "end": end})
    if span := opinion.aspect:
        assert text[span.start : span.end] == span.text != ""
        assert (span.start, span.end) == (start, end) or "mended" in notes
    else:
        assert notes == ["unusable"]

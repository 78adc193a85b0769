"""The check of labels, leakage and held-out data."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from aspectra import Result
from aspectra.corpora import check
from aspectra.corpora.leakage import HeldOut, reduced, without_leaks
from aspectra.corpora.notes import Labels, Note
from aspectra.corpora.splits import hold_out
from tests.samples import labelled, record

LONG = "The breakfast was cold on every one of the five mornings."


def test_a_copy_is_found_through_case_and_tokenising():
    held_out = HeldOut(["It wasn't good (at all)!"])
    assert "it was n't good -LRB- at all -RRB- !" in held_out
    assert "It was good." not in held_out


def test_a_long_sentence_leaks_and_a_stock_phrase_does_not():
    pool = [Result(f"We came late. {LONG}"), Result("Great food. We came late."), Result("👍")]
    assert without_leaks(pool, [Result(f"{LONG} Great food."), Result("👎")]) == pool[1:]


def test_chinese_sentences_leak_at_a_shorter_length():
    assert "很好。早餐每天早上都是凉的而且不新鲜。" in HeldOut(
        ["早餐每天早上都是凉的而且不新鲜！不好"]
    )


@given(st.lists(st.text("abA !", max_size=3), max_size=30), st.floats(0, 1))
def test_holding_out_loses_nothing_and_keeps_copies_together(texts, share):
    records = [Result(text, row=row) for row, text in enumerate(texts)]
    train, dev = hold_out(records, share)
    assert sorted(r.row for r in train + dev) == list(range(len(texts)))
    assert {reduced(r.text) for r in train}.isdisjoint(reduced(r.text) for r in dev)
    assert bool(train) == bool(texts)
    assert (train, dev) == hold_out(records, share)


def test_the_share_held_out():
    assert len(hold_out([Result(f"text {n}") for n in range(200)], 0.15)[1]) == 30


def test_duplicates_say_whether_their_labels_agree():
    first = labelled()[0]
    records = [replace(first, row=1), replace(first, row=5), Result(first.text, row=9)]
    same, different = check.duplicates(records)
    assert (same.row, different.row) == (5, 9)
    assert same.message.endswith("repeats row 1, with the same labels")
    assert different.message.endswith("different labels")


def test_overlap_with_dev_leaves_training_with_its_row():
    train = [Result(LONG.upper(), row=3), Result("Fine.", row=4)]
    kept, [note] = check.without_overlap(train, [Result(LONG)])
    assert (kept, note.kind, note.row) == (train[1:], "overlap", 3)


def test_counts():
    records = [*labelled(), Result("Hi."), record("Overpriced", (None, "Overpriced", "negative"))]
    assert list(check.counts(Labels("mine.csv", records))) == [
        "mine.csv: 10 texts (1 without an opinion), 13 opinions",
        "  polarity: negative 7, positive 5, neutral 1",
        "  implicit: aspect 1",
    ]


def test_every_row_is_named_however_many_there_are():
    notes = [Note("mended", 1, "moved"), *(Note("unusable", n, "lost") for n in range(2, 10))]
    lines = list(check.findings(notes, shown=1))
    assert lines[:3] == [
        "  Labels that cannot be used: 8",
        "    row 2: lost",
        "    and in rows 3, 4, 5, 6, 7, 8, 9",
    ]
    assert len(list(check.findings(notes, shown=None))) == 11

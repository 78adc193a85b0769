import pytest

from aspectra import AspectraError
from aspectra.corpora.formats import read_labels
from tests.samples import triplets

HEADER = "text,aspect,expression,polarity"
MENUS = "The lunch menu is great but the dinner menu is dull."


@pytest.fixture
def read(tmp_path):
    def read(*lines, encoding="utf-8"):
        (tmp_path / "labels.csv").write_text("\n".join(lines) + "\n", encoding)
        return read_labels(tmp_path / "labels.csv")

    return read


def notes(labels):
    return [(note.kind, note.row) for note in labels.notes]


def test_rows_of_one_text_are_one_record_and_each_label_finds_its_mention(read):
    labels = read(
        f"{HEADER},category",
        f"{MENUS},menu,dull,NEG,Food",
        "Way overpriced,,overpriced,neg,Price",
        f"{MENUS},menu,great,pos,Food",
        "We came at six.,,,,",
    )
    menus, price, plain = labels.records
    assert [(o.aspect.start, o.polarity) for o in menus.opinions] == [
        (39, "negative"),
        (10, "positive"),
    ]
    assert triplets(price.opinions) == [(None, "overpriced", "negative")]
    assert (price.opinions[0].category, price.opinions[0].unlabelled) == ("Price", frozenset())
    assert (plain.opinions, labels.notes) == ([], [])


def test_as_a_spreadsheet_saves_it(read):
    labels = read(
        "Labels for March;;;",
        ";;;",
        "Review Text;Aspect Term;Opinion;Sentiment",
        "Crème was “superb”, décor dull;Crème;superb;Positive",
        ";décor;dull;Negative",
        "Too slow;N/A;Too slow;-1",
        "Nice view;pool;Nice;1",
        encoding="cp1252",
    )
    assert [triplets(record.opinions) for record in labels.records[:2]] == [
        [("Crème", "superb", "positive"), ("décor", "dull", "negative")],
        [(None, "Too slow", "negative")],
    ]
    assert [kind for kind, _ in notes(labels)] == ["unusable"]


@pytest.mark.parametrize("header", ["text,aspect,polarity", "text,aspect,polarity,expression"])
def test_a_missing_or_empty_column_is_unlabelled(read, header):
    labels = read(header, f"{MENUS},menu,pos", f"{MENUS},menu,neg")
    [record] = labels.records
    assert [opinion.aspect.start for opinion in record.opinions] == [10, 39]
    assert record.unlabelled == {"expression"}
    assert notes(labels) == [("doubtful", 2), ("doubtful", 3)]


def test_offsets_choose_the_mention(read):
    with_words = read("text,aspect,from,to,polarity", f"{MENUS},menu,39.0,43.0,neg")
    alone = read("text,aspect_start,aspect_end,polarity", f"{MENUS},39,43,neg")
    for labels in with_words, alone:
        assert (labels.records[0].opinions[0].aspect.start, labels.notes) == (39, [])


def test_corrected_results(read):
    labels = read(
        "row,status,aspect,expression,polarity,confidence,text,aspect_start,aspect_end",
        f"1,ok,dinner menu,dull,negative,0.9,{MENUS},39,43",  # the words changed, not the offsets
        "2,ok,,,,0.6,We came at six.,11,14",  # a wrong opinion blanked
        f",,lunch menu,great,positive,,{MENUS},,",  # a missed one added at the end
    )
    menus, plain = labels.records
    assert triplets(menus.opinions) == [
        ("dinner menu", "dull", "negative"),
        ("lunch menu", "great", "positive"),
    ]
    assert (plain.opinions, notes(labels)) == ([], [("mended", 2)])


def test_rows_below_where_the_labelling_stopped_are_not_texts_without_opinions(read):
    rest = [f"Lovely stay number {n}.,,," for n in range(12)]
    labels = read(HEADER, "Hello there.,,,", "Rude staff.,staff,Rude,neg", *rest)
    assert len(labels.records) == 2
    assert notes(labels) == [("skipped", row) for row in range(4, 16)]
    marked = read(HEADER, "Rude staff.,staff,Rude,neg", *(row + "none" for row in rest))
    assert [len(record.opinions) for record in marked.records] == [1] + [0] * 12


def test_a_word_that_looks_missing_is_kept_where_it_quotes_the_text(read):
    labels = read(HEADER, "Towels: none,Towels,none,neg", "Rude staff.,staff,none,neg")
    assert [record.opinions[0].expression is None for record in labels.records] == [False, True]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER, "Rude staff.,staff,Rude,neg", "", "Ok bed.,bed,Ok,meh"], "row 4: 'meh' is not"),
        (["text,aspect,expresion,polarity", "Rude staff.,staff,Rude,neg"], "mean 'expression'"),
        (["aspect,polarity", "staff,neg"], "no column 'text'"),
        (["text,sentiment", "Rude staff.,neg"], "has no labels"),
        ([HEADER, "Rude staff.,,,"], "has no labelled texts"),
        (["text,aspect,start,polarity", "Rude staff.,staff,five,neg"], "row 2: the offset 'five'"),
    ],
)
def test_a_fault_is_named(read, lines, message):
    with pytest.raises(AspectraError, match=message):
        read(*lines)

"""Each public format, on a fixture laid out as its files are."""

import json

import pytest

from aspectra import AspectraError
from aspectra.corpora.formats import read_labelled, read_labels
from tests.samples import triplets

TEXT = "The lunch menu was not great ."
WORDS = TEXT.split()
TRIPLET = ("lunch menu", "not great", "negative")
PAIR = ("lunch menu", "not great", None)
ASPECT = ("lunch menu", None, "negative")
TAGS = ["DT", "NN", "NN", "VBD", "RB", "JJ", "."]
HEADS = [3, 3, 4, 0, 6, 4, 4]
RELATIONS = ["det", "compound", "nsubj", "root", "neg", "acomp", "punct"]


def tagged(tags):
    return " ".join(f"{word}\\{tag}" for word, tag in zip(WORDS, tags, strict=True))


def listed(**item):
    return json.dumps([item], indent=1)


def xml(label):
    return f"<sentences><sentence><text>{TEXT}</text>{label}</sentence></sentences>"


# fmt: off
FORMATS = {
    "aste": (f"{TEXT}####[([1, 2], [4, 5], 'NEG')]\n", TRIPLET, None),
    "aste with tuples": (f"{TEXT}####[((1, 2), (4, 5), 'Negative')]\n", TRIPLET, None),
    "dmaste": (f"{TEXT}####[([-1], [3, 5], 'NEG')]####Food\n",
               (None, "was not great", "negative"), None),
    "asqp": (f"{TEXT}####[['lunch menu', 'food', 'negative', 'not great']]\n", TRIPLET, "food"),
    "asqp, implicit": (f"{TEXT}####[['NULL', 'food', 'negative', 'not great']]\n",
                       (None, "not great", "negative"), "food"),
    "one-asqp": (f"{TEXT}####[['food', '4,14', '19,28', '0']]\n", TRIPLET, "food"),
    "m-absa": (f"{TEXT}####[['lunch menu', 'food', 'NEG']]\n", ASPECT, "food"),
    "oats tuples": (f"{TEXT}####[['food', 'negative']]\n", (None, None, "negative"), "food"),
    "acos": (f"{TEXT}\t1,3 FOOD#STYLE 0 4,6\n", TRIPLET, "FOOD#STYLE"),
    "marked terms": ("The $T$ was not great .\nlunch menu\n-1\n", ASPECT, None),
    "towe": ("s_id\tsentence\ttarget_tags\topinion_words_tags\n"
             f"1\t{TEXT}\t{tagged('OBIOOOO')}\t{tagged('OOOOBIO')}\n", PAIR, None),
    "sdrn": ("".join(f"{word}\tO\n" for word in WORDS) + "#Relations\n4\t6\t1\t3\n", PAIR, None),
    "semeval 2014": (xml('<aspectTerm term="lunch menu" polarity="negative" from="4" to="14"/>'),
                     ASPECT, None),
    "semeval 2016": (xml('<Opinion target="NULL" category="FOOD" polarity="negative"/>'),
                     (None, None, "negative"), "FOOD"),
    "memd": (listed(raw_words=TEXT, quadruples=[
        {"aspect": {"from": 1, "to": 3}, "opinion": {"from": 4, "to": 6}, "sentiment": "NEG",
         "category": "food"}]), TRIPLET, "food"),
    "arts": (json.dumps({"7_adv1": {"sentence": TEXT, "term": "lunch menu", "from": 4, "to": 14,
                                    "polarity": "negative"}}), ASPECT, None),
    "gcae terms": (listed(sentence=TEXT, aspect="lunch menu", sentiment="negative"), ASPECT, None),
    "gcae categories": (listed(sentence=TEXT, aspect="food", sentiment="conflict"),
                        (None, None, "conflict"), "food"),
    "opener": (listed(sent_id="a", text=TEXT, opinions=[
        {"Target": [["lunch menu"], ["4:14"]], "Polarity": "Negative",
         "Polar_expression": [["great", "not"], ["23:28", "19:22"]]}]), TRIPLET, None),
    "rgat": (listed(token=WORDS, pos=TAGS, head=HEADS, deprel=RELATIONS,
                    aspects=[{"from": 1, "to": 3, "polarity": "negative"}]), ASPECT, None),
    "gts": (listed(sentence=TEXT, postag=TAGS, head=HEADS, deprel=RELATIONS, triples=[
        {"target_tags": tagged("OBIOOOO"), "opinion_tags": tagged("OOOOBIO"),
         "sentiment": "negative"}]), TRIPLET, None),
    "synfue": (listed(tokens=WORDS, pos=TAGS, dep=[str(h) for h in HEADS], dep_label=RELATIONS,
                      entities=[{"type": "Opi", "start": 4, "end": 5},
                                {"type": "Asp", "start": 1, "end": 2}],
                      relations=[{"head": 0, "tail": 1}]), PAIR, None),
}
# fmt: on


@pytest.fixture
def file(tmp_path):
    def write(content, newline="\n", encoding="utf-8"):
        (tmp_path / "data").write_text(content, encoding, newline=newline)
        return tmp_path / "data"

    return write


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_a_format_is_recognised_from_its_content(file, name, newline, encoding):
    content, triplet, category = FORMATS[name]
    [record] = read_labelled(file(content, newline, encoding))
    assert record.text == TEXT
    assert triplets(record.opinions) == [triplet]
    [opinion] = record.opinions
    assert opinion.category == category
    for span in filter(None, (opinion.aspect, opinion.expression)):
        assert TEXT[span.start : span.end] == span.text


@pytest.mark.parametrize("name", ["rgat", "gts", "synfue"])
def test_a_parse_counts_heads_from_zero(file, name):
    parse = read_labelled(file(FORMATS[name][0]))[0].parse
    assert parse.heads == (2, 2, 3, -1, 5, 3, 3)
    assert (parse.tags, parse.relations) == (tuple(TAGS), tuple(RELATIONS))


def test_what_a_set_never_marks_is_unlabelled_in_its_plain_sentences_too(file):
    plain, _ = read_labelled(file("We came at six .####[]\n" + FORMATS["m-absa"][0]))
    assert plain.unlabelled == {"expression"}


def test_bare_apostrophes_in_m_absa(file):
    line = "J'aime l'avoine, pas l'eau.####[['l'avoine', 'food', 'POS'], ['l'eau', 'drink', 'NEG']]"
    [record] = read_labelled(file(line))
    assert triplets(record.opinions) == [
        ("l'avoine", None, "positive"),
        ("l'eau", None, "negative"),
    ]


def test_text_without_spaces_keeps_its_offsets(file):
    [record] = read_labelled(
        file("屏幕很清晰，但是电池不耐用。####[['电池', '8,10', '10,13', '0']]")
    )
    assert triplets(record.opinions) == [("电池", "不耐用", "negative")]


def test_a_term_that_is_not_in_its_sentence_is_reported_and_not_made_implicit(file):
    labels = read_labels(file(FORMATS["asqp"][0] + f"{TEXT}####[['soup', 'c', 'NEG', 'great']]"))
    assert [(note.kind, note.row) for note in labels.notes] == [("unusable", 2)]
    assert labels.records[1].opinions[0].unlabelled == {"aspect"}


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        ("aste", f"{TEXT}####[([1], [40], 'NEG')]"),
        ("aste", f"{TEXT}####[([1], [4], 'BAD')]"),
        ("aste", TEXT),
        ("asqp", f"{TEXT}####[['menu', 'c', 'BAD', 'great']]"),
        ("marked terms", "No mark here .\nmenu\n1\n"),
    ],
)
def test_a_bad_row_is_named(file, name, bad):
    with pytest.raises(AspectraError, match=r"data: row 2: "):
        read_labelled(file(FORMATS[name][0] + bad))


def test_broken_xml_is_refused(file):
    with pytest.raises(AspectraError, match="line 1"):
        read_labelled(file("<sentences><sentence>"))


def test_a_marked_term_that_is_cut_off_is_refused_and_not_dropped(tmp_path):
    path = tmp_path / "train.raw"
    path.write_text("The $T$ is good\nfood\n1\nThe $T$ is bad\nsoup\n")
    with pytest.raises(AspectraError, match="lacks its term or polarity"):
        read_labelled(path)

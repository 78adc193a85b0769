"""Label Studio and doccano, in and out."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from aspectra import AspectraError, Opinion, Result
from aspectra.corpora.formats import read_labels
from aspectra.corpora.writers import Format, config_path, write_labels
from tests.samples import labelled, record, triplets

TEXT = "Great screen but weak battery."
BOTH = [("screen", "Great", "positive"), ("battery", "weak", "negative")]


@pytest.fixture
def read(tmp_path):
    def read(*items, lines=False):
        content = "\n".join(map(json.dumps, items)) if lines else json.dumps(items, indent=1)
        (tmp_path / "export.json").write_text(content)
        return read_labels(tmp_path / "export.json")

    return read


def mark(words, name, kind="labels"):
    start = TEXT.index(words)
    return {"id": words, "type": kind, "value": {"start": start, "end": start + len(words), kind: [name]}}  # fmt: skip  # noqa: E501


def link(one, other, *names):
    return {"type": "relation", "from_id": one, "to_id": other, "labels": list(names)}


def task(*results, **fields):
    return {"data": {"id": "7", "review": TEXT}, "annotations": [{"result": results, **fields}]}


ASPECTS = mark("screen", "Aspect"), mark("battery", "Aspect")
SCHEMES = {
    "polarity on the link": [
        *ASPECTS,
        mark("Great", "Opinion"),
        mark("weak", "Opinion"),
        link("screen", "Great", "POS"),
        link("weak", "battery", "Negative"),
    ],
    "polarity as the mark": [
        *ASPECTS,
        mark("Great", "Positive"),
        mark("weak", "Negative"),
        link("Great", "screen", "describes"),
        link("weak", "battery"),
    ],
    "polarity as a choice": [
        *ASPECTS,
        mark("screen", "positive", "choices"),
        mark("battery", "negative", "choices"),
        mark("Great", "expression"),
        mark("weak", "expression"),
        link("Great", "screen"),
        link("weak", "battery"),
    ],
    "no links": [*ASPECTS, mark("Great", "OPINION_POS"), mark("weak", "opinion-negative")],
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_label_studio_schemes(read, scheme):
    [found] = read(task(*SCHEMES[scheme])).records
    assert triplets(found.opinions) == BOTH
    assert not any(opinion.category or opinion.unlabelled for opinion in found.opinions)


def test_polarity_marks_alone_are_aspects(read):
    [found] = read(task(mark("screen", "Positive"))).records
    assert triplets(found.opinions) == [("screen", None, "positive")]
    assert found.unlabelled == {"expression"}


def test_another_name_is_a_category(read):
    [found] = read(task(mark("screen", "Display"), mark("Great", "positive"))).records
    assert (triplets(found.opinions), found.opinions[0].category) == (BOTH[:1], "Display")


def test_only_submitted_annotations_count_and_the_latest_wins(read):
    twice = task(mark("screen", "negative"), updated_at="2026-03-02")
    twice["annotations"] += task(mark("screen", "positive"), updated_at="2026-03-01")["annotations"]
    predicted = {"data": {"text": TEXT}, "predictions": [{"result": [mark("screen", "positive")]}]}
    labels = read(task(was_cancelled=True), predicted, twice, task())
    assert [triplets(r.opinions) for r in labels.records] == [[("screen", None, "negative")], []]
    assert [(n.kind, n.row) for n in labels.notes] == [
        ("skipped", 1),
        ("skipped", 2),
        ("duplicate", 3),
    ]


def test_what_is_no_opinion_is_reported(read):
    whole = {"type": "choices", "value": {"choices": ["Positive"]}}
    stray = link("screen", "battery"), link("screen", "gone"), whole
    labels = read(task(*SCHEMES["polarity on the link"], *stray))
    assert triplets(labels.records[0].opinions) == BOTH
    assert [note.kind for note in labels.notes] == ["unusable"] * 3


def test_an_unknown_polarity_on_a_link_is_refused(read):
    with pytest.raises(AspectraError, match="row 1: 'meh' is not a polarity"):
        read(task(*SCHEMES["polarity on the link"][:-1], link("weak", "battery", "meh")))


@pytest.mark.parametrize(("start", "mended"), [(9, ["mended"]), (8, [])])
def test_doccano_offsets_in_either_unit(read, start, mended):
    labels = read({"text": "👍 Solid hinge, weak lid.", "label": [[start, start + 5, "POS"]]})
    assert triplets(labels.records[0].opinions) == [("hinge", None, "positive")]
    assert [note.kind for note in labels.notes] == mended


def test_doccano_relations(read):
    entities = [
        {"id": 41, "label": "ASPECT", "start_offset": 6, "end_offset": 12},
        {"id": 17, "label": "OPINION", "start_offset": 0, "end_offset": 5},
    ]
    relations = [{"from_id": 41, "to_id": 17, "type": "positive"}]
    plain = {"text": "Hello.", "entities": [], "relations": []}
    labels = read({"text": TEXT, "entities": entities, "relations": relations}, plain, lines=True)
    assert [triplets(r.opinions) for r in labels.records] == [BOTH[:1], []]


@pytest.mark.parametrize("to", Format)
def test_labels_survive_a_round_trip(tmp_path, to):
    mixed = record(
        "😍😍 Lovely crème, way overpriced \ud83d, and the lift!",
        ("crème", "Lovely", "positive"),
        (None, "overpriced", "negative"),
        ("lift", None, "neutral"),
    )
    mixed.opinions = [replace(o, category='A&B: "positive"') for o in mixed.opinions]
    records = [*labelled(), mixed, Result("Hello.")]
    assert write_labels(records, tmp_path / "out.json", to) == []
    back = read_labels(tmp_path / "out.json").records
    assert [(r.text, r.opinions) for r in back] == [(r.text, r.opinions) for r in records]


def test_predictions_go_least_confident_first_with_a_config_that_has_their_names(tmp_path):
    records = labelled()[:3]
    for each, confidence in zip(records, (0.9, 0.55, 0.7), strict=True):
        each.opinions = [replace(each.opinions[0], confidence=confidence, category="<Food>")]
    write_labels(records, tmp_path / "tasks.json", Format.LABEL_STUDIO)
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    assert [t["data"]["text"] for t in tasks] == [records[i].text for i in (1, 2, 0)]
    assert [t["predictions"][0]["score"] for t in tasks] == [0.55, 0.7, 0.9]
    assert not any("annotations" in t for t in tasks)
    config = ElementTree.parse(config_path(tmp_path / "tasks.json"))
    results = [result for t in tasks for result in t["predictions"][0]["result"]]
    names = {name for result in results for name in result.get("value", result)["labels"]}
    assert names <= {element.get("value") for element in config.iter()}


def test_an_opinion_without_words_is_reported(tmp_path):
    records = [Result("Hmm.", [Opinion(None, None, "negative")], row=4)]
    [note] = write_labels(records, tmp_path / "out.jsonl", Format.DOCCANO)
    assert (note.kind, note.row) == ("unusable", 4)

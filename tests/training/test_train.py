"""From labels to a folder, for a few steps."""

import json
import shutil
from dataclasses import replace
from itertools import cycle

import pytest

import aspectra
from aspectra import AspectraError, Result
from aspectra.models import FAMILIES
from aspectra.records import POLARITIES
from aspectra.training import Outcome, loop, run, train
from aspectra.training.data import divide
from aspectra.training.start import Choices
from tests.samples import labelled, record, triplets

CHINESE = "屏幕很清晰，但是电池不耐用。"


def twenty_rows():
    return [
        record(f"The {part} is {word}.", (part, word, polarity))
        for part in ("valve", "gasket", "flange", "spindle", "impeller")
        for word, polarity in zip(("true", "pitted", "snug", "scored"), cycle(POLARITIES[:2]))
    ]


@pytest.fixture(scope="module")
def fine_tuned(tmp_path_factory):
    rows = twenty_rows()
    for row in rows:
        row.opinions = [replace(row.opinions[0], category="Parts")]
    return train(rows, tmp_path_factory.mktemp("run") / "mine", epochs=2, quiet=True)


def test_a_small_fine_tune_does_not_erase_the_model(fine_tuned):
    opinions = aspectra.load(fine_tuned.folder).analyze("The pasta was delicious.").opinions
    assert triplets(opinions) == [("pasta", "delicious", "positive")]
    assert opinions[0].category == "Parts"
    assert (fine_tuned.n_train, fine_tuned.n_dev) == (17, 3)
    assert "triplet" in fine_tuned.before.keys() & fine_tuned.after.keys()


def test_the_folder_is_served_without_pytorch_wherever_it_is(fine_tuned, tmp_path):
    folder = fine_tuned.folder
    assert [path.name for path in folder.parent.iterdir()] == ["mine"]
    assert (folder / "model.onnx").exists()
    assert not (folder / "model.safetensors").exists()
    card = (folder / "README.md").read_text()
    assert "17 texts" in card
    assert str(folder.parent) not in card + (folder / "training.json").read_text()
    before = aspectra.load(folder).analyze("Rude staff, lovely view.")
    shutil.move(folder, tmp_path / "moved")
    try:
        moved = aspectra.load(tmp_path / "moved", themes={"Staff": "the people who work there"})
    finally:
        shutil.copytree(tmp_path / "moved", folder)
    after = moved.analyze(before.text)
    assert [replace(o, theme=None) for o in after.opinions] == before.opinions != []
    assert moved.conventions == ["aspectra"]


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "span"])
def test_every_published_family_trains_and_loads(family, tiny_encoder, tmp_path):
    outcome = train(labelled(), tmp_path / "m", family=family, encoder=tiny_encoder, epochs=1)
    assert aspectra.load(outcome.folder).family == family
    tasks = ["aspect", "expression", "pair"] if family in ("sdrn", "synfue") else ["polarity"]
    assert (outcome.before, list(outcome.after)) == ({}, tasks)


def test_other_languages_start_from_a_multilingual_encoder(tiny_encoder, monkeypatch, capsys):
    monkeypatch.setattr("aspectra.training.start.MULTILINGUAL", tiny_encoder)
    opinion = {"aspect": {"start": 8, "end": 10}, "expression": "不耐用", "polarity": "neg"}
    parts = divide([{"text": CHINESE, "opinions": [opinion]}], None)
    training = run.Training(parts, Choices("span", None, {}), None, quiet=False)
    assert (training.language, training.start.base, training.limits) == ("zh", None, [])
    assert "multilingual encoder" in capsys.readouterr().out
    assert training.start.model.examples(training.train)[0].aspects == [(9, 10)]
    with pytest.raises(AspectraError, match="--set parser=NAME"):
        run.Training(parts, Choices("rgat", None, {}), None, quiet=True)


def test_labels_that_the_model_cannot_learn_whole_are_named(tiny_encoder):
    records = [
        record("Great value/quality.", ("value", "Great", "positive")),
        record("The lid is as tight as can be.", ("lid", "as tight as can be", "positive")),
        record("We got the soup. It was cold.", ("soup", "cold", "negative")),
        record("Nice rooms.", ("room", "Nice", "conflict")),
        record("Way overpriced.", (None, "overpriced", "negative")),
    ]

    def limits(family, **settings):
        choices = Choices(family, None, {"encoder": tiny_encoder, **settings})
        return run.Training(divide(records, labelled()), choices, "en", quiet=True).limits

    notes = limits("span", max_span_words=4)
    assert [note.row for note in notes] == [2, 3, 4, 4]
    assert "has 5 words; the model's widest is 4" in notes[0].message
    [note] = limits("gcae")
    assert (note.kind, note.row) == ("unusable", 5)
    assert "marks no aspect in the text" in note.message


def test_a_killed_run_goes_on_and_leaves_the_old_model_meanwhile(
    tiny_encoder, tmp_path, monkeypatch, capsys
):
    def trained(name, **options):
        options |= {"family": "gcae", "encoder": tiny_encoder, "epochs": 3}
        return (train(labelled(), tmp_path / name, **options).folder / weights).read_bytes()

    def step(run, *arguments):
        if run.progress.epoch == 2:
            raise KeyboardInterrupt
        real_step(run, *arguments)

    weights, real_step = "model.safetensors", loop._step
    whole, old = trained("whole"), trained("killed", seed=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
        patch.setattr(loop, "_step", step)
        trained("killed")
    assert (tmp_path / "killed" / weights).read_bytes() == old != whole
    assert trained("killed") == whole
    assert "Going on from epoch" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["killed", "whole"]


def test_nothing_of_the_users_is_replaced(fine_tuned, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/config.json").write_text("{}")
    model = tmp_path / "model"
    model.mkdir()
    for name in ("config.json", "training.json"):
        shutil.copy(fine_tuned.folder / name, model)
    (model / "labels.jsonl").write_text(json.dumps(labelled()[0].to_dict()))
    for data, output, message in [
        (labelled(), tmp_path / "notes", "is not a model"),
        (labelled(), tmp_path / "notes/config.json", "is not a model"),
        (labelled(), model, r"holds labels\.jsonl"),
        (model / "labels.jsonl", model, "would replace"),
    ]:
        with pytest.raises(AspectraError, match=message):
            train(data, output)
    assert (model / "labels.jsonl").exists()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (labelled(), {"family": "gcea"}, "Did you mean 'gcae'"),
        (labelled(), {"settings": {"batchsize": 4}}, "Did you mean 'batch_size'"),
        (labelled(), {"settings": {"learning_rate": -1}}, "cannot be -1"),
        (labelled(), {"settings": {"dropout": 2}}, "cannot be 2"),
        (labelled(), {"settings": {"hidden_size": 8}}, "fixes hidden_size"),
        (labelled(), {"epochs": 0}, "epochs cannot be 0"),
        (labelled(), {"language": "English"}, "not a language code"),
        (labelled(), {"dev": labelled()}, "in the dev data too"),
        ([Result("Hello.")], {}, "no opinions to learn from"),
    ],
)
def test_a_run_that_cannot_work_is_refused(tmp_path, data, options, message):
    with pytest.raises(AspectraError, match=message):
        train(data, tmp_path / "mine", **options)
    assert list(tmp_path.iterdir()) == []


def test_a_small_set_gets_more_epochs_unless_they_were_given(tiny_encoder):
    def epochs(n_examples, **settings):
        choices = Choices("span", None, {"encoder": tiny_encoder, **settings})
        return choices.schedule(choices.start(labelled(), "en", print), n_examples).epochs

    assert epochs(5_000) < epochs(48) == 50
    assert epochs(48, epochs=2) == 2


def test_a_lower_score_is_said(tmp_path):
    def outcome(after):
        scores = ({"aspect": {"f1": 1 - f1}, "triplet": {"f1": f1}} for f1 in (0.5, after))
        return Outcome(tmp_path, "span", "en", "the bundled model", 9, 1, *scores, [])

    assert (outcome(0.4).lower, outcome(0.6).lower) == (["triplet"], [])
    assert outcome(0.4).comparison()[-1].split() == ["triplet", "F1", "50.0", "40.0"]

import shutil
from dataclasses import replace

import pytest
import torch

import aspectra
from aspectra.evaluation import evaluate
from aspectra.models.base import Schedule
from aspectra.models.span import SpanModel
from aspectra.runtime.folder import read_manifest
from aspectra.runtime.span import SpanConfig
from aspectra.training.export import export
from aspectra.training.loop import fit
from tests.samples import labelled, record, triplets


def data():
    """With an implicit aspect, and a text on which two conventions disagree."""
    other = replace(record("so great", ("so", "great", "negative")), convention="other")
    return [*labelled(), record("so great", (None, "great", "positive")), other]


def found(predictor):
    return [triplets(opinions) for opinions in predictor.extract(data())]


@pytest.fixture(scope="module")
def model(tiny_encoder):
    torch.manual_seed(0)
    config = SpanConfig(encoder=tiny_encoder, hidden_size=48, detector_size=32, dropout=0)
    model = SpanModel.create(config, data())
    schedule = Schedule(epochs=1, batch_size=10, learning_rate=1e-2, encoder_learning_rate=3e-3)
    fit(model, data() * 200, [], schedule)
    return model


def test_it_learns_a_small_set_under_two_conventions(model):
    scores = evaluate(model.predictor(), data())
    assert scores["triplet"]["f1"] == scores["polarity"]["accuracy"] == 1


def test_padding_does_not_change_the_loss(model):
    examples = model.examples(data())
    alone = sum(model.loss([example]).item() for example in examples) / len(examples)
    assert model.loss(examples).item() == pytest.approx(alone, abs=1e-4)


def test_labels_without_expressions_do_not_teach_that_there_are_none(model):
    whole = record("The food was great .", ("food", "great", "positive"))
    bare = replace(whole.opinions[0], expression=None, unlabelled=frozenset({"expression"}))
    partial = [replace(whole, opinions=[bare])]
    assert model.loss(model.examples(partial)) <= model.loss(model.examples([whole]))


def test_float_weights_reload(model, tmp_path):
    model.save(tmp_path)
    assert aspectra.load(tmp_path).predictor.extract(data()) == model.predictor().extract(data())


def test_the_export_agrees_wherever_it_is_moved_and_gives_its_weights_back(model, tmp_path):
    export(model, tmp_path / "made", data())
    folder = shutil.move(tmp_path / "made", tmp_path / "moved")
    served = aspectra.load(folder).predictor
    assert found(served) == found(model.predictor())
    assert evaluate(served, data())["polarity"]["accuracy"] == 1
    assert found(SpanModel.load(folder, read_manifest(folder)).predictor()) == found(served)

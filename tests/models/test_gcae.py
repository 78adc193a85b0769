from dataclasses import replace

import pytest
import torch

from aspectra import Opinion, Result
from aspectra.models.gcae.layers import Convolution
from tests.models import contract
from tests.models.classifiers import assert_matches_plain, build, categories, unseen, write_vectors
from tests.models.plain import gcae as plain
from tests.samples import labelled, record

VARIANTS = [{}, {"gate": "gtu"}, {"gate": "glu"}, {"gate": "none"}, {"aspect_blind": True}]


@pytest.fixture
def vectors(tmp_path):
    return write_vectors(tmp_path / "vectors.txt")


def test_the_convolution_is_the_sum_over_each_window():
    layer, rows, ids = Convolution(4, 2, 3), torch.randn(5, 4), [1, 4, 1, 2]
    wanted = [
        sum(layer.weight[j] @ rows[ids[i + j]] for j in range(3)) + layer.bias for i in range(2)
    ]
    torch.testing.assert_close(layer(rows, torch.tensor([ids]))[0], torch.stack(wanted))


@pytest.mark.parametrize("config", VARIANTS)
def test_each_variant_matches_its_equations(config, vectors):
    assert_matches_plain(build("gcae", vectors, **config), plain.logits, labelled() + unseen())
    by_category = build("gcae", vectors, categories(), **config)
    assert_matches_plain(by_category, plain.logits, categories())


def test_the_sentence_convolutions_have_the_papers_size(tmp_path):
    model = build("gcae", write_vectors(tmp_path / "wide.txt", 300), filters=100)
    assert sum(p.numel() for p in model.convolutions.parameters()) == 720_600


@pytest.mark.parametrize(("config", "differ"), [({}, True), *((c, False) for c in VARIANTS[3:])])
def test_only_the_baselines_ignore_the_aspect(config, differ, vectors):
    model = build("gcae", vectors, **config)
    screen, battery = model(model.examples([labelled()[3]]))
    assert torch.allclose(screen, battery) != differ


@pytest.mark.parametrize("kind", ["vectors", "tiny_encoder"])
def test_the_category_form_keeps_the_contract(kind, request, tmp_path):
    model = build("gcae", request.getfixturevalue(kind), categories())
    assert model.config.categories == ("food#quality", "room", "service")
    contract.check_gradients(model, categories())
    contract.check_batch_mates(model, categories())
    contract.check_overfits(model, categories(), epochs=40, learning_rate=0.05)
    contract.check_reloads(model, categories(), tmp_path)
    contract.check_raw_text(model, category="Service")


def test_a_category_starts_as_its_names_vector_and_an_unknown_one_gets_no_answer(vectors):
    model = build("gcae", vectors, categories())
    assert torch.equal(model.categories.weight[2], model.encoder.table(["service"])[0])
    parking = Opinion(None, None, "positive", category="parking")
    assert not model.covers(parking)
    assert model.classify([Result("Great food.", [parking])]) == [[replace(parking, polarity=None)]]


def test_conflict_is_a_class_only_where_the_data_has_it(vectors):
    mixed = [*labelled(), record("The food was great but slow .", ("food", None, "conflict"))]
    assert build("gcae", vectors, mixed).covers(mixed[-1].opinions[0])
    assert not build("gcae", vectors).covers(mixed[-1].opinions[0])
    assert not build("rgat", vectors, mixed).covers(mixed[-1].opinions[0])

"""What GCAE, BiGCN and RGAT all do, on static vectors and on a transformer."""

from dataclasses import replace
from pathlib import Path

import pytest

import aspectra
from aspectra import Opinion, Result
from aspectra.errors import AspectraError
from aspectra.records import Parse
from tests.models import contract
from tests.models.classifiers import build, categories, unseen, write_vectors
from tests.samples import labelled, record, span

FAMILIES = ["gcae", "bigcn", "rgat"]


@pytest.fixture
def vectors(tmp_path):
    return write_vectors(tmp_path / "vectors.txt")


@pytest.fixture(params=["vectors", "tiny_encoder"])
def encoder(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", FAMILIES)
def test_contract(name, encoder, tmp_path):
    model = build(name, encoder)
    # Types of edge that so small a set lacks; test_bigcn.py has them all.
    contract.check_gradients(model, labelled(), unused=["blocks"])
    contract.check_batch_mates(model, labelled() + unseen())
    rates = {"learning_rate": 0.05 if name == "gcae" else 0.01, "encoder_learning_rate": 3e-3}
    contract.check_overfits(model, labelled(), epochs=40, **rates)
    contract.check_reloads(model, labelled() + unseen(), tmp_path)
    contract.check_raw_text(model)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_folder_alone_gives_unseen_words_their_pretrained_vectors(name, vectors, tmp_path):
    build(name, vectors).save(tmp_path / "model")
    Path(vectors).unlink()
    model = aspectra.load(tmp_path / "model").predictor
    texts = [f"The food was {word} ." for word in ("superb", "awful", "zorbly")]
    logits = model(model.examples([record(text, ("food", None, "neutral")) for text in texts]))
    assert len({tuple(row) for row in logits.round(decimals=5).tolist()}) == 3


@pytest.mark.parametrize("name", FAMILIES)
def test_an_aspect_is_judged_in_its_own_sentence(name, vectors):
    model = build(name, vectors)
    alone = record("The food was great.", ("food", None, None))
    within = record("Rude staff! The food was great. The room was okay.", ("food", None, None))
    [first], [second] = model.classify([alone, within])
    assert (first.polarity, first.confidence) == (second.polarity, second.confidence)


def test_opinions_come_back_one_for_one(vectors):
    text = "Way overpriced. The food was great."
    asked = [
        Opinion(span(text, "food"), None, None, theme="Food"),
        Opinion(None, None, "positive", category="price"),
        Opinion(None, span(text, "overpriced"), None),
    ]
    [judged] = build("rgat", vectors).classify([Result(text, asked)])
    assert [o.polarity is not None for o in judged] == [True, False, True]
    assert (judged[0].theme, judged[2].expression.text) == ("Food", "overpriced")


@pytest.mark.parametrize("name", ["bigcn", "rgat"])
def test_tree_models_refuse_data_with_only_categories(name, vectors):
    with pytest.raises(AspectraError, match="use gcae"):
        build(name, vectors, categories())


def test_a_sets_own_trees_are_used_only_when_asked_for(vectors):
    sample = record("Great food", ("food", "Great", "positive"))
    words = span(sample.text, "Great"), span(sample.text, "food")
    parsed = [replace(sample, parse=Parse(words, ("A", "N"), (1, -1), ("theirs", "root")))]
    assert "theirs" in build("rgat", vectors, parsed, own_parses=True).labels
    assert "theirs" not in build("rgat", vectors, parsed).labels

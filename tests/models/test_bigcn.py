from functools import partial

import pytest
import torch

from aspectra.models.bigcn.graphs import LexicalGraph
from aspectra.models.bigcn.layers import BiLevelGCN, Edges
from aspectra.reproduction.bigcn import VARIANTS
from tests.models import contract
from tests.models.classifiers import assert_matches_plain, build, unseen, write_vectors
from tests.models.plain import bigcn as plain
from tests.samples import labelled


@pytest.fixture
def vectors(tmp_path):
    return write_vectors(tmp_path / "vectors.txt")


@pytest.mark.parametrize("config", [*VARIANTS.values(), {"layers": 3, "corpus_layers": 2}])
def test_each_variant_matches_its_equations(config, vectors):
    train = labelled() + 3 * labelled()[3:5] + 20 * labelled()[:1]
    model = build("bigcn", vectors, train, **config)
    logits = partial(plain.logits, corpus=plain.Corpus(model, model.examples(train)))
    assert_matches_plain(model, logits, labelled() + unseen())


@pytest.mark.parametrize("activation", ["unit", "relu", "softmax"])
def test_the_bi_level_gcn_matches_its_equation_and_trains_every_type(activation):
    torch.manual_seed(0)
    gcn, states, types = (
        BiLevelGCN(6, 8, activation),
        torch.randn(2, 7, 6),
        torch.randint(9, (2, 7, 7)),
    )
    found = gcn(states.flatten(0, 1), Edges.of(types))
    torch.testing.assert_close(found.view(2, 7, 6), plain.bi_level(gcn, states, types))
    found[:, 0].sum().backward()
    assert all(block.grad.any() for block in gcn.blocks)


@pytest.mark.parametrize(
    ("count", "wanted"),
    [(1, 1), (2, 2), (3, 3), (4, 3), (5, 4), (16, 5), (17, 6), (64, 7), (65, 8)],
)
def test_a_pairs_type_comes_from_the_number_of_examples_with_both(count, wanted):
    graph = LexicalGraph(["food", "great", "slow"])
    graph.count([("Great", "food", "food", "was")] * count + [("slow",)])
    types = graph.types(graph.find(["food", "great", "slow", "was"])[None])
    assert types[0, 0].tolist() == [wanted, wanted, 0, 0]


def test_a_deep_corpus_gcn_trains_and_is_cached_no_longer_than_its_weights_stand(vectors, tmp_path):
    model = build("bigcn", vectors, corpus_layers=2)
    contract.check_gradients(model, labelled(), unused=["blocks"])
    contract.check_overfits(model, labelled(), epochs=30, learning_rate=0.01)
    contract.check_reloads(model, labelled() + unseen(), tmp_path)

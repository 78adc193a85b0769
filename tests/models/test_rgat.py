import pytest
import torch
from pydantic import ValidationError

from aspectra.models.rgat import RGAT, RGATConfig
from aspectra.models.rgat.layers import Neighbourhood
from aspectra.reproduction.rgat import ABLATIONS
from tests.models import contract
from tests.models.classifiers import assert_matches_plain, build, unseen, write_vectors
from tests.models.plain import rgat as plain
from tests.samples import labelled


@pytest.mark.parametrize("config", [{}, *ABLATIONS.values(), {"fusion": False}, {"layers": 1}])
def test_each_variant_matches_its_equations(config, tmp_path):
    model = build("rgat", write_vectors(tmp_path / "vectors.txt"), **config)
    assert_matches_plain(model, plain.logits, labelled() + unseen())


@pytest.mark.parametrize("config", ABLATIONS.values())
def test_each_variant_trains_on_a_transformer(config, tiny_encoder):
    model = build("rgat", tiny_encoder, **config)
    contract.check_gradients(model, labelled())
    contract.check_batch_mates(model, labelled() + unseen())


def test_the_bilstm_form_has_the_size_that_the_authors_logged(tmp_path):
    config = RGATConfig(encoder=write_vectors(tmp_path / "wide.txt", 300))
    model = RGAT.create(config, labelled())
    tables = model.relations, model.context.tags.weight, model.context.positions.weight
    ours = sum(p.numel() for p in model.parameters()) - sum(table.numel() for table in tables)
    assert ours == 436_703 - 30 * (46 + 168 + 34)  # their tags, positions and labels


def test_each_layer_updates_only_the_words_that_can_still_reach_the_target():
    at = torch.arange(8)
    chain = ((at[:, None] - at).abs() <= 1).long()
    graph = Neighbourhood.of(chain[None], (at == 1)[None], layers=3)
    assert graph.words.tolist() == [1, 0, 2, 3, 4]
    assert graph.sizes == [(4, 11), (3, 8), (1, 3)]


@pytest.mark.parametrize("config", [{"heads": 7}, {"wiring": "parallel", "fusion": False}])
def test_settings_that_cannot_work_are_refused(config):
    with pytest.raises(ValidationError):
        RGATConfig(**config)

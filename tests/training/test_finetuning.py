from dataclasses import replace

import pytest
import torch

from aspectra import AspectraError, Opinion, Result
from aspectra.corpora.formats import from_records, read_labels
from aspectra.nn.quantised import Grid, QuantisedLinear
from aspectra.training import finetuning
from tests.samples import labelled, record, triplets

TEXT = "Great screen but weak battery life ."


def aspects_only():
    opinions = [{"aspect": "battery life", "polarity": "neg", "category": "Power"}]
    return from_records([{"text": TEXT, "opinions": opinions}], "labels").records


def test_the_rehearsal_sentences_are_clean():
    labels = read_labels(finetuning.REHEARSAL)
    assert (len({r.text for r in labels.records}), labels.notes) == (1_000, [])


def test_each_epoch_rehearses_other_sentences_and_none_that_the_user_labelled():
    known = finetuning.rehearsal()
    draw, count = finetuning.with_rehearsal(labelled(), known[:900], 8, seed=1)
    assert draw(0)[:8] == labelled()
    assert len(draw(0)) == 8 + count == 56
    assert draw(0) == draw(0) != draw(1)
    assert all(each in known[900:] for each in draw(0)[8:])


def test_a_partial_label_takes_only_its_missing_span_from_the_model():
    guesses = record(TEXT, ("screen", "Great", "positive"), ("battery", "weak", "neutral"))
    [whole] = finetuning.completed(aspects_only(), [guesses.opinions])
    assert triplets(whole.opinions) == [("battery life", "weak", "negative")]
    assert whole.opinions[0].category == "Power"
    assert not (whole.unlabelled or finetuning.is_partial(whole))
    assert finetuning.completed(aspects_only(), [guesses.opinions[:1]]) == aspects_only()


def test_for_a_new_model_a_span_that_is_never_marked_is_implicit():
    [whole] = finetuning.as_implicit(aspects_only())
    assert not (whole.unlabelled or whole.opinions[0].unlabelled)


def test_labels_that_cannot_make_a_span_model_name_a_family_that_fits():
    category = Opinion(None, None, "positive", unlabelled=frozenset({"aspect", "expression"}))
    with pytest.raises(AspectraError, match="gcae"):
        finetuning.require_spans([Result(TEXT, [category])], polarities=False)
    pair = replace(labelled()[0].opinions[0], polarity=None)
    with pytest.raises(AspectraError, match="sdrn"):
        finetuning.require_spans([Result(TEXT, [pair])], polarities=True)


@torch.no_grad()
def test_a_change_of_less_than_half_a_step_survives_quantisation():
    def quantised():
        stored = QuantisedLinear(layer, Grid.over(0, 1))
        return stored.columns.T * stored.scale[:, None], stored.scale[:, None]

    torch.manual_seed(0)
    layer = torch.nn.Linear(256, 64)
    start, step = quantised()
    change = 0.2 * step * (start.abs() < 60 * step)
    layer.weight.copy_(start + change)
    torch.testing.assert_close(quantised()[0], start)
    finetuning.round_at_random(layer)
    assert ((quantised()[0] - start).sum() / change.sum()).item() == pytest.approx(1, rel=0.1)

from dataclasses import replace

import pytest
import torch

from aspectra.models.base import Schedule
from aspectra.models.span import SpanModel
from aspectra.runtime.span import SpanConfig
from aspectra.training import loop
from tests.samples import labelled

SCHEDULE = Schedule(epochs=3, batch_size=3)


@pytest.fixture
def fresh(tiny_encoder):
    def make():
        torch.manual_seed(0)
        return SpanModel.create(SpanConfig(encoder=tiny_encoder, hidden_size=16), labelled())

    return make


def same_weights(one, other):
    return all(
        map(torch.equal, one.state_dict().values(), other.state_dict().values(), strict=True)
    )


@pytest.mark.parametrize("averaging", [None, 2])
def test_a_killed_run_goes_on_to_the_same_weights(fresh, tmp_path, monkeypatch, averaging):
    whole, schedule = fresh(), Schedule(epochs=4, batch_size=3, averaging=averaging)
    loop.fit(whole, labelled(), labelled(), schedule)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    checkpoint, steps = tmp_path / "run.safetensors", []

    def counted(model, limit):
        def loss(batch, original=model.loss):
            if len(steps) == limit:
                raise KeyboardInterrupt
            steps.append(batch)
            return original(batch)

        model.loss = loss
        return model

    with pytest.raises(KeyboardInterrupt):
        loop.fit(counted(fresh(), 8), labelled(), labelled(), schedule, checkpoint=checkpoint)
    resumed = counted(fresh(), None)
    loop.fit(resumed, labelled(), labelled(), schedule, checkpoint=checkpoint)
    assert len(steps) == 12
    assert same_weights(resumed, whole)


def test_averaging_changes_the_weights_kept_and_not_the_training(fresh):
    plain, averaged = fresh(), fresh()
    histories = [
        loop.fit(model, labelled(), [], Schedule(epochs=4, batch_size=3, averaging=span)).history
        for model, span in [(plain, None), (averaged, 2)]
    ]
    assert [epoch["loss"] for epoch in histories[0]] == [epoch["loss"] for epoch in histories[1]]
    assert not same_weights(plain, averaged)


def test_a_checkpoint_of_other_data_is_ignored(fresh, tmp_path):
    checkpoint = tmp_path / "run.safetensors"
    loop.fit(fresh(), labelled(), [], SCHEDULE, checkpoint=checkpoint)
    other = [replace(record, opinions=record.opinions[:1]) for record in labelled()]
    plain, beside = fresh(), fresh()
    loop.fit(plain, other, [], SCHEDULE)
    loop.fit(beside, other, [], SCHEDULE, checkpoint=checkpoint)
    assert same_weights(plain, beside)


def test_only_dev_chooses_the_epoch_and_ends_the_run(fresh, monkeypatch):
    model, dev, snapshots = fresh(), labelled(), []

    def score(_, records, __):
        if records is not dev:
            return len(snapshots)  # the watched set keeps improving
        snapshots.append(model.network.detector.weight.detach().clone())
        return [0.1, 0.5, 0.3, 0.4, 0.9][len(snapshots) - 1]

    monkeypatch.setattr(loop, "selection_score", score)
    schedule = Schedule(epochs=5, patience=2)
    progress = loop.fit(model, labelled(), dev, schedule, watch={"test": labelled()})
    assert [epoch["test"] for epoch in progress.history] == [1, 2, 3, 4]
    assert torch.equal(model.network.detector.weight, snapshots[1])

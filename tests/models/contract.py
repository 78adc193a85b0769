"""What every family must do. Its tests call these checks on a small, untrained model."""

import shutil
from dataclasses import replace

import pytest
import torch

import aspectra
from aspectra import Opinion, Result, Span
from aspectra.evaluation import selection_score
from aspectra.runtime.tasks import Extractor
from aspectra.training.loop import fit

AWKWARD = [
    "We drove up on a Tuesday. " * 40 + "The food was great.",
    "and then we walked on " * 130 + "but the food was great",
    "😍😍 The chef’s  food&hellip; wasn’t\u00a0great.<br />Really \ud83d",
    "food",
]


def answers(predictor, records):
    if isinstance(predictor, Extractor):
        return predictor.extract(records)
    return predictor.classify(records)


def assert_same(found, wanted):
    """Equal opinions, with confidences that differ by rounding at most."""
    for ours, theirs in zip(found, wanted, strict=True):
        assert [replace(o, confidence=0) for o in ours] == [
            replace(o, confidence=0) for o in theirs
        ]
        assert [o.confidence for o in ours] == pytest.approx(
            [o.confidence for o in theirs], abs=2e-3
        )


def check_gradients(model, records, unused=()):
    """Every trainable parameter gets a gradient, but those whose name has a part in `unused`."""
    model.train().zero_grad()
    model.loss(model.examples(records)).backward()
    idle = [
        name
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
        and not any(part in name for part in unused)
        and (parameter.grad is None or not parameter.grad.to_dense().any())
    ]
    assert not idle, f"no gradient reaches {idle}"
    assert all(p.grad.to_dense().isfinite().all() for p in model.parameters() if p.grad is not None)
    model.zero_grad()


def check_batch_mates(model, records):
    """Padding and other texts in the batch change no answer."""
    predictor = model.eval().predictor()
    alone = [answers(predictor, [record])[0] for record in records]
    assert any(alone), "the model finds nothing here, so this check would prove nothing"
    assert_same(answers(predictor, records), alone)


def check_overfits(model, records, **changes):
    """The model's own schedule, with `changes`, learns a tiny set by heart."""
    schedule = model.schedule().model_copy(update={"patience": None, **changes})
    torch.manual_seed(0)
    fit(model, records, [], schedule, quiet=True)
    score = selection_score(model.predictor(), records, model.task)
    assert score == 1, f"it scores {score} on its own training data"


def check_reloads(model, records, tmp_path):
    """A saved folder holds no pickle, can be moved, and gives the same answers."""
    model.save(tmp_path / "saved")
    folder = shutil.move(tmp_path / "saved", tmp_path / "moved")
    assert {path.suffix for path in folder.iterdir()} <= {".json", ".safetensors", ".npy"}
    reloaded = aspectra.load(folder).predictor
    assert_same(answers(reloaded, records), answers(model.eval().predictor(), records))


def check_raw_text(model, category=None):
    """Long, marked-up and empty texts are answered, and spans slice the untouched text."""
    records = [Result(""), Result(" \n")]
    for text in AWKWARD:
        aspect = Span.of(text, text.index("food"), text.index("food") + 4)
        asked = Opinion(None if category else aspect, None, None, category=category)
        records.append(Result(text, [asked]))
    predictor = model.eval().predictor()
    assert answers(predictor, []) == []
    for record, opinions in zip(records, answers(predictor, records), strict=True):
        if not isinstance(predictor, Extractor):
            assert [bool(o.polarity) for o in opinions] == [True] * len(record.opinions)
        for opinion in opinions:
            assert 0 <= opinion.confidence <= 1
            for span in filter(None, (opinion.aspect, opinion.expression)):
                assert record.text[span.start : span.end] == span.text

from types import SimpleNamespace

import pytest

from aspectra.corpora.catalogue import catalogue
from aspectra.evaluation import evaluate
from aspectra.models import family
from aspectra.reproduction import find_plan, pairs
from aspectra.reproduction.plan import Data
from tests.samples import labelled, record


def load(monkeypatch, records):
    monkeypatch.setattr(pairs, "benchmark", lambda _: Data(records, records, {"test": records}))
    return pairs.load_pairs("any")


@pytest.mark.parametrize("name", ["sdrn", "synfue"])
def test_every_experiment_has_a_known_set_and_valid_settings(name):
    for experiment in find_plan(name).experiments:
        assert experiment.set in catalogue()
        family(name).config_type.model_validate(experiment.config)


def test_shared_holds_the_sentences_whose_pairs_share_a_term(monkeypatch):
    tests = load(monkeypatch, labelled()).tests
    assert list(tests) == ["test", "shared"]
    assert [r.text for r in tests["shared"]] == [r.text for r in labelled()[-2:]]


def test_a_lone_term_trains_and_counts_as_a_term_but_not_as_a_pair(monkeypatch):
    text = "Great food , then a bus . Wow"
    pair, lone = ("food", "Great", None), [("bus", None, None), (None, "Wow", None)]
    data = load(monkeypatch, [record(text, pair, *lone)])
    finds_the_pair = SimpleNamespace(extract=lambda _: [record(text, pair).opinions])
    assert len(data.train[0].opinions) == 3
    for records in data.dev, data.tests["test"]:
        assert evaluate(finds_the_pair, records)["pair"]["f1"] == 1
    for task in "aspect", "expression":
        scores = evaluate(finds_the_pair, data.tests[f"{task}s"])
        assert list(scores) == [task]
        assert scores[task]["recall"] == 0.5

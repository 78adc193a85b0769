from dataclasses import replace

import pytest

from aspectra.evaluation import assess, evaluate, selection_score
from aspectra.mistakes import mistakes
from tests.samples import labelled, record

TEXT = "Great screen but weak battery life ."
SCREEN, BATTERY = ("screen", "Great", "positive"), ("battery life", "weak", "negative")
EXTRACTION = ["aspect", "expression", "pair"]


class Pairs:
    """Finds the labelled pairs, and gives no polarity."""

    def extract(self, records):
        return [[replace(o, polarity=None) for o in r.opinions] for r in records]


class Optimist:
    """Calls every aspect positive."""

    def classify(self, records):
        return [[replace(o, polarity="positive") for o in r.opinions] for r in records]

    def covers(self, opinion):
        return opinion.polarity != "neutral"


def aspects_only(records):
    lacking = {"expression": None, "unlabelled": frozenset({"expression"})}
    return [replace(r, opinions=[replace(o, **lacking) for o in r.opinions]) for r in records]


def test_the_tasks_are_those_that_model_and_data_share(analyzer):
    assert list(evaluate(analyzer.predictor, labelled())) == [*EXTRACTION, "triplet", "polarity"]
    assert list(evaluate(analyzer.predictor, aspects_only(labelled()))) == ["aspect", "polarity"]
    scores, errors = assess(Pairs(), labelled())
    assert {task: each["f1"] for task, each in scores.items()} == dict.fromkeys(EXTRACTION, 1)
    assert errors == []


def test_a_classifier_is_scored_on_what_it_covers():
    scores, errors = assess(Optimist(), labelled())
    assert list(scores) == ["polarity"]
    assert scores["polarity"]["accuracy"] == 5 / 11
    assert [error.kind for error in errors] == ["wrong polarity"] * 6


def test_a_sentence_is_robust_if_all_its_variants_are_right():
    good, bad = labelled()[:2]
    variants = [(good, "a"), (bad, "a"), (good, "b")]
    records = [replace(r, meta={"variant_of": source}) for r, source in variants]
    assert evaluate(Optimist(), records)["polarity"]["robustness"] == 0.5


def test_an_epoch_is_chosen_on_the_fullest_task():
    assert selection_score(Pairs(), labelled(), "triplet") == 1
    assert selection_score(Optimist(), labelled(), "polarity") == 5 / 11
    assert selection_score(Optimist(), [], "polarity") == 0


@pytest.mark.parametrize(
    ("second", "kinds"),
    [
        ([BATTERY, BATTERY], []),
        ([], ["missed"]),
        ([("battery", "weak", "negative")], ["wrong boundary"]),
        ([(None, "weak", "negative")], ["wrong boundary"]),
        ([("battery life", "weak", "neutral")], ["wrong polarity"]),
        ([("battery", "weak", "positive")], ["wrong polarity"]),
        ([("screen", "weak", "negative")], ["missed", "spurious"]),
        ([("battery", "weak", "negative"), BATTERY], ["spurious"]),
    ],
)
def test_kinds_of_mistake(second, kinds):
    gold, predicted = record(TEXT, SCREEN, BATTERY), record(TEXT, SCREEN, *second).opinions
    assert [mistake.kind for mistake in mistakes([gold], [predicted])] == kinds


def test_a_wrong_category():
    gold, guess = ([replace(record(TEXT, SCREEN).opinions[0], category=name)] for name in "ab")
    [mistake] = mistakes([replace(record(TEXT), opinions=gold)], [guess])
    assert mistake.kind == "wrong category"


def test_an_unlabelled_part_is_never_a_mistake():
    predicted = record(TEXT, SCREEN, (None, "weak", "negative")).opinions
    assert mistakes(aspects_only([record(TEXT, SCREEN)]), [predicted]) == []


def test_categories_count_when_an_epoch_is_chosen():
    def with_category(opinions, name):
        return [replace(opinion, category=name) for opinion in opinions]

    class WrongCategory:
        def extract(self, records):
            return [with_category(r.opinions, "price") for r in records]

    dev = [replace(r, opinions=with_category(r.opinions, "food")) for r in labelled()]
    assert selection_score(WrongCategory(), dev, "triplet") == 0

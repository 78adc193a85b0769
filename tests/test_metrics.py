from dataclasses import replace

import pytest

from aspectra import Result, metrics
from tests.samples import record

TEXT = "Great screen but weak battery life ."
SCREEN, BATTERY = ("screen", "Great", "positive"), ("battery life", "weak", "negative")
GOLD = [record(TEXT, SCREEN, BATTERY)]


def found(*triplets):
    return [record(TEXT, *triplets).opinions]


@pytest.mark.parametrize(
    ("task", "precision", "recall", "f1"),
    [
        ("aspect", 1 / 2, 1 / 2, 1 / 2),  # an implicit aspect is no term
        ("expression", 2 / 3, 1, 4 / 5),
        ("pair", 1 / 3, 1 / 2, 2 / 5),
        ("triplet", 0, 0, 0),
    ],
)
def test_exact_match(task, precision, recall, f1):
    predicted = found(
        ("screen", "Great", "neutral"), ("battery", "weak", "negative"), (None, "but", "negative")
    )
    scores = metrics.exact_match(GOLD, predicted, task)
    assert scores == pytest.approx({"precision": precision, "recall": recall, "f1": f1})


def test_a_repeat_counts_once_and_nothing_scores_zero():
    assert metrics.exact_match(GOLD, found(SCREEN, SCREEN, BATTERY), "triplet")["f1"] == 1
    assert set(metrics.exact_match([Result("")], [[]], "triplet").values()) == {0}


def test_a_quadruple_needs_its_category():
    gold = [replace(GOLD[0], opinions=[replace(o, category="a") for o in GOLD[0].opinions])]
    predicted = [[gold[0].opinions[0], replace(gold[0].opinions[1], category="b")]]
    assert metrics.exact_match(gold, predicted, "quadruple")["f1"] == 0.5


def test_a_record_is_scored_only_on_what_it_labels():
    gold = [*GOLD, Result(TEXT, unlabelled=frozenset({"expression"}))]
    predicted = found(SCREEN, BATTERY) * 2
    assert metrics.exact_match(gold, predicted, "triplet")["precision"] == 1
    assert metrics.exact_match(gold, predicted, "aspect")["precision"] == 0.5


def test_overlap_forgives_boundaries_but_not_polarity():
    predicted = found((None, "Great screen", "positive"), ("battery life", "weak", "positive"))
    assert metrics.overlap_match(GOLD, predicted) == {"precision": 0.5, "recall": 0.5, "f1": 0.5}


def test_accuracy_and_macro_f1():
    predicted = found(SCREEN, BATTERY) + found(SCREEN, SCREEN)
    scores = metrics.polarity_scores(GOLD * 2, predicted)
    assert scores == pytest.approx({"accuracy": 3 / 4, "macro_f1": (4 / 5 + 2 / 3) / 2})


def test_a_threshold_is_tuned_only_on_enough_data():
    right, wrong = found(SCREEN, ("life", "but", "neutral"))[0]
    predicted = [[replace(right, confidence=0.4), replace(wrong, confidence=0.3)]]
    assert metrics.best_threshold(GOLD, predicted, 0.5) == 0.5
    assert 0.3 < metrics.best_threshold(GOLD * 50, predicted * 50, 0.5) <= 0.4


def test_a_term_without_a_partner_is_a_term_but_no_pair_in_sdrns_sets():
    gold = record("good food, wine", ("food", "good", None), ("wine", None, None))
    gold.convention = "sdrn"
    assert metrics.exact_match([gold], [gold.opinions[:1]], "pair")["recall"] == 1
    assert metrics.exact_match([gold], [gold.opinions[:1]], "aspect")["recall"] == 0.5

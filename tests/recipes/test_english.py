import gzip
import json
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import torch

import aspectra
from aspectra.corpora.leakage import HeldOut
from aspectra.models.base import Schedule
from aspectra.records import Result
from aspectra.runtime.decoding import Scores
from aspectra.runtime.span import SpanConfig
from aspectra.training.loop import fit
from recipes.english import exercises, lessons
from recipes.english.augment import Augmenter
from recipes.english.contrast import Contraster
from recipes.english.pool import CONTRASTS, Pool
from recipes.english.student import Student
from tests.samples import labelled, record, triplets

JUDGED = [
    replace(each, meta={"source_file": "written"})
    for each in (
        record("The soup was cold.", ("soup", "cold", "negative")),
        record("Sadly the soup is bland.", ("soup", "bland", "negative")),
        record("Our waiter was kind.", ("waiter", "kind", "positive")),
        record(
            "Good soup, but the waiter was slow.",
            ("soup", "Good", "positive"),
            ("waiter", "slow", "negative"),
        ),
        record("A funny waiter.", ("waiter", "funny", "positive")),
        record("We came at six."),
    )
]


def pool(held_out=()):
    sources = "aspectra", "aste", "memd", "semeval", "mams"
    train = {name: [replace(r, convention=name) for r in JUDGED] for name in sources}
    train[CONTRASTS] = [r for r in train["semeval"] if r.opinions]
    return Pool(train, [], HeldOut(held_out))


def test_changed_sentences_keep_exact_offsets():
    random = Random(0)
    for change in Augmenter(JUDGED, random), Contraster(JUDGED, random):
        for changed in map(change, JUDGED[:-1] * 100):
            for opinion in changed.opinions:
                for span in filter(None, (opinion.aspect, opinion.expression)):
                    assert changed.text[span.start : span.end] == span.text == span.text.strip()


def test_a_flipped_verdict_flips_its_label():
    contrast = Contraster(JUDGED, Random(0))
    for changed in map(contrast, [JUDGED[0]] * 50):
        assert changed.text.startswith(("The soup was not cold", "The soup was kind"))
        assert changed.opinions[0].polarity == "positive"


def test_parts_of_a_pass_add_up_to_each_record_once():
    drawn = [r.text for epoch in range(4) for r in pool().draw({"aste": 0.25}, epoch, "")]
    assert Counter(drawn) == Counter(r.text for r in JUDGED)


def test_exercises_leave_out_test_domains_and_held_out_text(tmp_path):
    kept, dev = "The waiter forgot our soup.", "Parking costs extra."
    files = {"en-restaurants": [f"{kept} {dev}"], "en-banks": ["The loan took a month."]}
    for name, reviews in files.items():
        with gzip.open(tmp_path / f"{name}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps(review) + "\n" for review in reviews)
    drawn = exercises.draw(pool(held_out=[dev]), tmp_path, 200)
    assert {r.convention for r in drawn} == {"aspectra", "aste", "semeval", "mams"}
    assert not any("Parking" in r.text or "loan" in r.text for r in drawn)
    asked = {o.aspect.text for r in drawn if r.text == kept for o in r.opinions}
    assert asked == {"waiter", "soup"}


def test_teachers_are_averaged_and_a_pair_that_one_lacks_counts_as_zero():
    def answer(pairs, link, polarity, given):
        return Scores(*map(np.array, (pairs, link, polarity, [0] * len(link), given)))

    one = answer([[3, 1, 1, 2, 2], [3, 0, 0, 4, 4]], [0.8, 0.4], [[1, 0, 0]] * 2, [[1, 0, 0]])
    other = answer([[0, 1, 1, 2, 2]], [0.8], [[0, 1, 0]], [[0, 0, 1]])
    mixed = lessons.mean([one, other])
    assert mixed.pairs[:, 1:].tolist() == [[0, 0, 4, 4], [1, 1, 2, 2]]
    assert np.allclose(mixed.link, [0.2, 0.8])
    assert np.allclose(mixed.polarity, [[1, 0, 0], [0.5, 0.5, 0]])
    assert np.allclose(mixed.given, [[0.5, 0, 0.5]])


def test_a_student_learns_the_teachers_opinions_from_lessons_alone(tiny_encoder, tmp_path):
    teacher = aspectra.load().predictor
    texts = [Result(r.text, convention="aspectra") for r in labelled()]
    lessons.write([teacher], texts, tmp_path)
    taught = lessons.read(tmp_path, 0)
    torch.manual_seed(0)
    student = Student.create(SpanConfig(encoder=tiny_encoder, hidden_size=32), labelled())
    schedule = Schedule(epochs=150, learning_rate=5e-3, encoder_learning_rate=5e-3)
    fit(student, taught, [], schedule, quiet=True)
    wanted, found = (list(map(triplets, p.extract(taught))) for p in (teacher, student.predictor()))
    assert any(wanted)
    assert found == wanted

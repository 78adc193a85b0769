"""The bundled model against the faults that users of such tools meet."""

import itertools
import multiprocessing
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import aspectra
from tests.samples import triplets
from tests.strategies import reviews


def verdicts(result):
    return [(aspect, polarity) for aspect, _, polarity in triplets(result.opinions)]


def test_the_first_example(analyzer):
    result = analyzer.analyze("Great food but the service was dreadful.")
    expected = [("food", "Great", "positive"), ("service", "dreadful", "negative")]
    assert triplets(result.opinions) == expected


def test_an_implicit_aspect(analyzer):
    assert verdicts(analyzer.analyze("Way overpriced")) == [(None, "negative")]


def test_a_long_text_is_read_to_its_end(analyzer):
    result = analyzer.analyze("We drove up on a Tuesday. " * 60 + "The mattress was awful.")
    assert verdicts(result) == [("mattress", "negative")]


@pytest.mark.parametrize("repeats", [12, 25, 38, 200])
def test_an_opinion_after_endless_words_is_found_once(analyzer, repeats):
    result = analyzer.analyze("and then we walked on " * repeats + "but the guide was wonderful")
    assert verdicts(result) == [("guide", "positive")]


def test_a_repeated_word_is_judged_at_each_place(analyzer):
    result = analyzer.analyze("The lunch menu is great but the dinner menu is dull.")
    assert verdicts(result) == [("lunch menu", "positive"), ("dinner menu", "negative")]


@pytest.mark.parametrize("space", ["  ", "\t", "\xa0"])
def test_the_kind_of_space_changes_nothing(analyzer, space):
    text = "The room was clean. The wi-fi (5GHz) kept dropping."
    plain, spaced = analyzer.analyze_many([text, text.replace(" ", space)])
    assert [o.polarity for o in plain.opinions] == ["positive", "negative"]
    assert [(o.aspect.text.split(), o.confidence) for o in spaced.opinions] == [
        (o.aspect.text.split(), o.confidence) for o in plain.opinions
    ]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_emoji_accents_and_curly_quotes(analyzer, form):
    dish = unicodedata.normalize(form, "crème brûlée")
    [(aspect, polarity)] = verdicts(analyzer.analyze(f"😍😍 The chef’s {dish} was superb…"))
    assert (aspect.removeprefix("chef’s "), polarity) == (dish, "positive")


def test_blanks_keep_their_places(analyzer):
    texts = ["Great lens.", "", "   ", None, float("nan"), "Flimsy strap."]
    results = list(analyzer.analyze_many(texts))
    assert [result.status for result in results] == ["ok", *["empty"] * 4, "ok"]
    assert [result.row for result in results] == [1, 2, 3, 4, 5, 6]
    assert verdicts(results[5]) == [("strap", "negative")]


def test_words_that_look_missing_are_text(analyzer):
    texts = ["N/A", "null", "None", "nan", "10"]
    assert [(r.text, r.status) for r in analyzer.analyze_many(texts)] == [(t, "ok") for t in texts]


def test_repeated_rows_with_html(analyzer):
    results = list(analyzer.analyze_many(["Nice cover&hellip; weak zip.<br />"] * 20))
    expected = [("cover", "Nice", "positive"), ("zip", "weak", "negative")]
    assert [triplets(result.opinions) for result in results] == [expected] * 20


def test_each_aspect_gets_only_its_own_expression(analyzer):
    result = analyzer.analyze("Bright screen, mushy keys, and a noisy fan.")
    pairs = [triplet[:2] for triplet in triplets(result.opinions)]
    assert pairs == [("screen", "Bright"), ("keys", "mushy"), ("fan", "noisy")]


def test_a_long_list_loses_nothing(analyzer):
    things = "food wine staff room pool view bed garden location breakfast spa bar".split()  # noqa: SIM905
    praise = itertools.cycle(["great", "lovely", "excellent"])
    result = analyzer.analyze(", ".join(f"{next(praise)} {thing}" for thing in things))
    assert verdicts(result) == [(thing, "positive") for thing in things]


def test_the_negator_is_kept(analyzer):
    result = analyzer.analyze("The seats were not comfortable.")
    assert triplets(result.opinions) == [("seats", "not comfortable", "negative")]


def test_an_absent_aspect_is_not_mentioned(analyzer):
    assert analyzer.classify("The speakers are tinny.", ["delivery"]) == {"delivery": []}


def test_a_long_batch_mate_changes_nothing(analyzer):
    _, beside = analyzer.analyze_many(["The bag is roomy and well made. " * 60, "Sturdy tripod."])
    assert beside.opinions == analyzer.analyze("Sturdy tripod.").opinions != []


@given(st.lists(reviews, max_size=8))
def test_any_batch_gives_the_same_opinions_with_true_offsets(analyzer, texts):
    for text, result in zip(texts, analyzer.analyze_many(texts), strict=True):
        assert result.text == text
        assert result.status != "error"
        assert result.opinions == analyzer.analyze(text).opinions
        spans = [span for o in result.opinions for span in (o.aspect, o.expression) if span]
        assert all(text[span.start : span.end] == span.text != "" for span in spans)


def test_results_come_before_the_input_ends(analyzer):
    texts = (f"Order {number} was late." for number in itertools.count())
    assert next(analyzer.analyze_many(texts)).row == 1
    assert int(next(texts).split()[1]) < 1000


def test_a_bad_row_does_not_fail_its_neighbours(analyzer, monkeypatch):
    extract = analyzer.predictor.extract

    def fragile(records):
        if any(record.text == "boom" for record in records):
            raise RuntimeError("boom")
        return extract(records)

    monkeypatch.setattr(analyzer.predictor, "extract", fragile)
    results = list(analyzer.analyze_many(["Great lens.", "boom", {"a": 1}, "Flimsy strap."]))
    assert [result.status for result in results] == ["ok", "error", "error", "ok"]
    assert results[0].opinions and results[3].opinions


def test_threads_share_an_analyzer(analyzer):
    texts = [f"Room {number} was dirty. The staff were kind." for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        found = [result.opinions for result in pool.map(analyzer.analyze, texts)]
    assert found == [result.opinions for result in analyzer.analyze_many(texts)]


@pytest.mark.skipif(sys.platform != "linux", reason="fork")
def test_a_forked_child_can_use_its_parents_analyzer(analyzer):
    text = "Great lens. The strap is rather flimsy."
    analyzer.analyze(text)
    child = multiprocessing.get_context("fork").Process(target=analyzer.analyze, args=[text])
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_an_unknown_convention_is_refused():
    with pytest.raises(aspectra.AspectraError, match="Did you mean 'aste'"):
        aspectra.load(convention="ASTE2")


def test_loading_needs_no_network_no_writing_and_no_pytorch(tmp_path):
    program = """
import os, sys
def guard(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.", "os.mkdir", "pickle.")):
        raise RuntimeError(event)
sys.addaudithook(guard)
import aspectra
assert aspectra.load().analyze("Great lens.").opinions
assert "torch" not in sys.modules
"""
    home = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-B", "-c", program], cwd=tmp_path, env=home, check=True)
    assert not list(tmp_path.iterdir())

"""What SDRN and SynFue both do, from training to raw text."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given, settings

import aspectra
from aspectra import Result
from aspectra.errors import AspectraError
from aspectra.models import family
from aspectra.models.pairs import BATCH_PIECES, PairExtractor
from aspectra.models.synfue.explain import explain, label_weights
from aspectra.models.synfue.plot import plot_label_weights
from tests.models import contract
from tests.samples import labelled, record, triplets
from tests.strategies import reviews

SMALL = {"sdrn": {"hidden_size": 32}, "synfue": {"syntax_size": 8, "span_dropout": 0}}
LONE = [
    record("We took the bus .", ("bus", None, None)),
    record("So awful .", (None, "awful", None)),
]
both = pytest.mark.parametrize("name", SMALL)


def untrained(name, encoder, records, **changes):
    torch.manual_seed(0)
    kind = family(name)
    return kind.create(
        kind.config_type(encoder=encoder, dropout=0, **SMALL[name], **changes), records
    )


@pytest.fixture(scope="module")
def trained(tiny_encoder):
    models = {name: untrained(name, tiny_encoder, labelled() + LONE) for name in SMALL}
    for model in models.values():
        rates = {"learning_rate": 1e-2, "encoder_learning_rate": 3e-3}
        contract.check_overfits(model, labelled() + LONE, epochs=70, **rates)
    return models


@both
def test_a_model_reloads_and_ignores_its_batch_mates(trained, name, tmp_path):
    contract.check_batch_mates(trained[name], labelled() + LONE)
    contract.check_reloads(trained[name], labelled() + LONE, tmp_path)


@both
def test_a_review_gives_its_pairs_in_reading_order_with_exact_offsets(trained, name):
    contract.check_raw_text(trained[name])
    text = "😍\nThe room was clean and quiet.<br>Rude&nbsp;staff and  lovely food. " * 50
    [found] = trained[name].predictor().extract([Result(text)])
    pairs = [o for o in found if o.aspect and o.expression]
    wanted = [("room", "clean"), ("room", "quiet"), ("staff", "Rude"), ("food", "lovely")]
    assert [pair[:2] for pair in triplets(pairs)] == wanted * 50
    assert len({o.expression.start for o in pairs}) == 200


@both
@settings(max_examples=25)
@given(reviews)
def test_spans_slice_any_text(trained, name, text):
    [found] = PairExtractor(trained[name], threshold=0, lone_terms=True).extract([Result(text)])
    for span in (span for o in found for span in (o.aspect, o.expression) if span):
        assert span.text and text[span.start : span.end] == span.text


@both
def test_a_400_word_sentence_is_read_in_bounded_windows_and_nothing_twice(tiny_encoder, name):
    model, shapes = untrained(name, tiny_encoder, labelled()).eval(), []
    model.encoder.register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    text = " ".join(f"food x{i}" for i in range(200))
    [found] = PairExtractor(model, threshold=0, lone_terms=False).extract([Result(text)])
    assert max(shape.numel() for shape in shapes) <= BATCH_PIECES
    assert len({(o.aspect, o.expression) for o in found}) == len(found)
    assert found[0].start < len(text) / 4 < 3 * len(text) / 4 < found[-1].start


@both
def test_lone_terms_are_reported_only_where_labels_have_them(trained, tiny_encoder, name):
    predictor = trained[name].predictor()
    assert [*map(triplets, predictor.extract(LONE))] == [triplets(r.opinions) for r in LONE]
    assert predictor.extract([replace(r, convention="aste") for r in LONE]) == [[], []]
    assert untrained(name, tiny_encoder, labelled()).predictor().lone_terms is False


@both
def test_sentences_without_terms_and_terms_that_overlap_or_run_long_can_train(trained, name):
    long = "The food was the very best that we have had in all our years"
    records = [
        record("Nothing here"),
        record(long, ("food", long[13:], None), ("The food", "food was", None)),
    ]
    model = trained[name]
    for example in model.examples(records):
        assert model.loss([example]).isfinite()


def test_a_pair_across_sentences_gives_each_sentence_its_term(trained):
    examples = trained["sdrn"].examples([record("I had soup. So bad.", ("soup", "bad", None))])
    assert [labels for _, labels in examples] == [([(2, 2)], [], []), ([], [(1, 1)], [])]


@both
def test_data_without_expressions_is_refused(tiny_encoder, name):
    records = [replace(r, unlabelled=frozenset({"expression"})) for r in labelled()]
    with pytest.raises(AspectraError, match="links no aspect to an expression"):
        untrained(name, tiny_encoder, records)


@both
def test_an_extractor_takes_its_polarities_from_a_joined_classifier(
    trained, tiny_encoder, name, tmp_path
):
    kind = family("rgat")
    torch.manual_seed(0)
    classifier = kind.create(kind.config_type(encoder=tiny_encoder), labelled()).eval()
    classifier.save(tmp_path / "classifier")
    trained[name].save(tmp_path / "extractor")
    text = "Rude staff and lovely food. We took the bus."
    alone = aspectra.load(tmp_path / "extractor").analyze(text)
    joined = aspectra.load(tmp_path / "extractor", classifier=tmp_path / "classifier").analyze(text)
    found = [("staff", "Rude"), ("food", "lovely"), ("bus", None)]
    assert triplets(alone.opinions) == [(*pair, None) for pair in found]
    [judged] = classifier.predictor().classify([alone])
    assert all(opinion.polarity for opinion in judged)
    assert triplets(joined.opinions) == triplets(judged)


def test_an_arcs_effect_is_what_the_pair_loses_when_it_is_cut(trained):
    model, text = trained["synfue"], "We took the bus. The room was clean and quiet."
    explained = explain(model, text)
    assert triplets(o for o, _ in explained) == [("room", "clean", None), ("room", "quiet", None)]
    [[_, (sentence, tree)]] = model.read([Result(text)])
    scores = []
    hook = model.pair_scorer.register_forward_hook(lambda _, __, output: scores.append(output))
    model.decode([tree])
    model.decode([tree._replace(heads=(-1, *tree.heads[1:]))])
    hook.remove()
    for (_, arcs), wanted in zip(explained, (scores[0] - scores[1]).tolist(), strict=True):
        assert len(arcs) == len(sentence.words) - 1
        assert arcs == sorted(arcs, key=lambda arc: -arc.effect)
        [det] = [arc for arc in arcs if arc.label == "det"]
        assert (det.head.text, det.dependent.start) == ("room", text.index("The"))
        assert det.effect == pytest.approx(wanted, abs=1e-3)
        assert det.effect != 0


def test_label_weights_are_shares_of_attention_and_are_drawn(trained, tmp_path):
    model, text = trained["synfue"], "The food was great"
    weights = label_weights(model, [text], min_count=1)
    [[(_, tree)]] = model.read([Result(text)])
    attention = model.fusion(model([tree])).attention[0]
    assert len(weights) == 6
    assert weights["det", "DT"] == pytest.approx(3 * attention[1, 0].item())
    assert label_weights(model, [text]) == {}

    plot_label_weights(weights | {("a<b", "&"): 2.5}, tmp_path / "weights.svg")
    drawn = {node.text for node in ElementTree.parse(tmp_path / "weights.svg").iter()}
    assert {"nsubj", "DT", "a<b", "&", "2.5"} <= drawn

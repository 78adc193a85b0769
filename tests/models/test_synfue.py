from dataclasses import replace
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F
from torch.testing import assert_close

from aspectra.models.synfue import SynFue, SynFueConfig
from aspectra.models.synfue.fusion import FIRST_LABEL, NO_ARC, OTHER_LABEL, OTHER_TAG, SELF_LOOP
from aspectra.models.synfue.scoring import Candidates
from aspectra.models.synfue.spans import (
    ASPECT,
    EXPRESSION,
    NEITHER,
    all_spans,
    filter_spans,
    sample_negatives,
    span_max,
)
from aspectra.records import Parse
from aspectra.reproduction import find_plan
from tests.models import contract
from tests.samples import labelled, record, span

VARIANTS = {e.variant: e.config for e in find_plan("synfue").experiments if not e.headline}
TEXTS = ["Great screen but weak xyz battery life and the keys are noisy .", "The food was great ."]
lengths = st.lists(st.integers(1, 12), min_size=1, max_size=3)


def untrained(encoder, /, records=None, **changes):
    torch.manual_seed(0)
    config = SynFueConfig(**changes | {"encoder": encoder, "syntax_size": 5, "triaffine_rank": 4})
    return SynFue.create(config, records or labelled()).eval()


def trees(model, records):
    return [tree for text in model.read(records) for _, tree in text]


def mask_of(lengths):
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


@pytest.fixture(scope="module")
def model(tiny_encoder):
    return untrained(tiny_encoder, window=2)


@pytest.fixture(scope="module")
def sentences(model):
    return model(trees(model, [record(text) for text in TEXTS]))


def plain_fusion(fusion, sentences, row):
    """Word by word and arc by arc: h, and the last layer's r for every two words."""
    n = int(sentences.mask[row].sum())
    arcs, v = sentences.arcs[row, :n, :n], sentences.words[row, :n]
    e, p, x = v, fusion.tags(sentences.tags[row, :n]), fusion.labels(arcs)
    for local, gcn in zip(fusion.pos_attention, fusion.gcn, strict=True):
        ep, w5 = torch.cat([e, p], 1), torch.cat([part.weight for part in gcn.relevance], 1)
        r = torch.cat([ep.expand(n, -1, -1), x], 2) @ w5.T
        outputs = []
        for t in range(n):
            near = [i for i in range(n) if abs(i - t) <= fusion.config.window]
            a = local.score(ep[near])[:, 0].softmax(0) @ p[near]
            linked = [j for j in range(n) if arcs[t, j] != NO_ARC]
            messages = gcn.word_message(ep[linked]) + gcn.label_message(x[t, linked])
            outputs.append(torch.cat([a, (r[t, linked].mean(1).softmax(0) @ messages).relu()]))
        e = torch.stack(outputs)
    return torch.cat([v, e], 1), r


def plain_cross_attention(layer, f):
    def along_rows(grid):
        q, k, v = layer.projections(grid).chunk(3, 2)
        return (q @ k.mT / grid.shape[2] ** 0.5).softmax(2) @ v

    f = layer.norms[0](f + (along_rows(f) + along_rows(f.transpose(0, 1)).transpose(0, 1)) / 2)
    return layer.norms[1](f + layer.feed_forward(f))


def plain_scores(scorer, s, r, aspects, expressions):
    """Pair by pair, with the dense triaffine tensor. `s` is each term's vector, by its bounds."""

    def with_bias(linear):
        return torch.cat([linear.weight, linear.bias[:, None]], 1)

    tri, one = (
        scorer.triaffine,
        {term: F.pad(vector, (0, 1), value=1) for term, vector in s.items()},
    )
    w7 = torch.einsum(
        "rx,ry,rz->xyz", tri.aspect.weight, *map(with_bias, (tri.expression, tri.third))
    )
    pairs = list(product(aspects, expressions))
    f = torch.stack([r[a[0] : a[1] + 1, o[0] : o[1] + 1].amax((0, 1)) for a, o in pairs])
    f = plain_cross_attention(scorer.cross_attention, f.view(len(aspects), len(expressions), -1))
    scores = []
    for (a, o), cell in zip(pairs, f.flatten(0, 1), strict=True):
        bi = one[a] @ with_bias(scorer.biaffine.linear).T @ s[o] / len(s[a]) ** 0.5
        thirds = [torch.einsum("xyz,x,y,z", w7, s[a], one[o], one[k]) for k in s if k not in (a, o)]
        scores.append(bi + 0.4 * sum(thirds) / 4**0.5 + scorer.syntactic(cell)[0])
    return torch.stack(scores)


def test_a_word_is_the_maximum_of_its_pieces_and_arcs_run_both_ways(model):
    [tree] = trees(model, [record("The xyz was great")])
    sentences, states = model([tree]), model.encoder(torch.tensor([tree.pieces.ids]))[0]
    assert_close(sentences.words[0], torch.stack([states[1], states[2:5].amax(0), *states[5:7]]))
    det, nsubj, acomp = (
        FIRST_LABEL + model.config.labels.index(name) for name in ("det", "nsubj", "acomp")
    )
    assert sentences.arcs[0].tolist() == [
        [SELF_LOOP, det, NO_ARC, NO_ARC],
        [det, SELF_LOOP, nsubj, NO_ARC],
        [NO_ARC, nsubj, SELF_LOOP, acomp],
        [NO_ARC, NO_ARC, acomp, SELF_LOOP],
    ]


def test_fusion_follows_its_equations_whatever_the_padding(model, sentences):
    states = model.fusion(sentences).states
    for row, mask in enumerate(sentences.mask):
        assert_close(states[row, mask], plain_fusion(model.fusion, sentences, row)[0])


def test_a_span_is_one_layer_over_its_joined_features(model, sentences):
    h, encoder = model.fusion(sentences).states, model.span_encoder
    spans = all_spans(sentences.mask, 8)
    parts = encoder.first, encoder.last, encoder.summary, encoder.pooled, encoder.width[1]
    z, h_cls = encoder.width[0].weight, sentences.summary
    features = [
        torch.cat([h[b, i], h[b, j], h_cls[b], h[b, i : j + 1].amax(0), z[j - i]])
        for b, i, j in spans.tolist()
    ]
    weight = torch.cat([part.weight for part in parts], 1)
    wanted = F.gelu(F.linear(torch.stack(features), weight, encoder.first.bias))
    assert_close(encoder(h, h_cls, spans), wanted)


def test_pair_scores_follow_their_equations(model, sentences):
    aspects, expressions = [[(1, 1), (4, 6), (9, 9)], [(1, 1)]], [[(0, 0), (10, 11)], [(2, 3)]]
    terms = sorted(
        (row, *term, kind)
        for kind, rows in ((ASPECT, aspects), (EXPRESSION, expressions))
        for row, own in enumerate(rows)
        for term in own
    )
    vectors, table = torch.randn(len(terms), 32), torch.tensor(terms)
    pairs = Candidates.of(table[:, :3], table[:, 3])
    found = model.pair_scorer(vectors, model.fusion(sentences).relevance, sentences.arcs, pairs)
    wanted = []
    for row in range(2):
        s = {term[1:3]: v for term, v in zip(terms, vectors, strict=True) if term[0] == row}
        _, r = plain_fusion(model.fusion, sentences, row)
        wanted.append(plain_scores(model.pair_scorer, s, r, aspects[row], expressions[row]))
    assert_close(found, torch.cat(wanted))


@given(lengths, st.integers(1, 9))
def test_all_spans_are_listed_and_pooled(lengths, max_words):
    states, spans = (
        torch.randn(len(lengths), max(lengths), 3),
        all_spans(mask_of(lengths), max_words),
    )
    wanted = [
        [row, i, j]
        for row, n in enumerate(lengths)
        for i in range(n)
        for j in range(i, min(i + max_words, n))
    ]
    assert spans.tolist() == wanted
    pooled = torch.stack([states[row, i : j + 1].amax(0) for row, i, j in wanted])
    assert torch.equal(span_max(states, spans), pooled)


@given(lengths, st.booleans(), st.integers(0, 99))
def test_filter_keeps_the_terms_that_no_likelier_one_overlaps(lengths, filtering, seed):
    spans = all_spans(mask_of(lengths), 3)
    logits = torch.randn(len(spans), 3, generator=torch.Generator().manual_seed(seed))
    logits[:, NEITHER] += 2
    margins = (logits[:, 1:].amax(1) - logits[:, 0]).tolist()
    rows = list(zip(spans.tolist(), margins, logits.tolist(), strict=True))
    wanted = []
    for (row, i, j), margin, (_, aspect, expression) in rows:
        beaten = any(
            b == row and k <= j and i <= m and other > margin for (b, k, m), other, _ in rows
        )
        kind = ASPECT if aspect > expression else EXPRESSION
        wanted.append(NEITHER if beaten or (filtering and margin <= 0) else kind)
    assert filter_spans(logits, spans, filtering=filtering).tolist() == wanted


def test_in_training_the_filter_keeps_gold_terms_and_false_ones_beside_them():
    spans = torch.tensor([[0, 0, 0], [0, 0, 1], [0, 1, 1], [0, 2, 2]])
    logits = torch.tensor([[9.0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]])
    gold = torch.tensor([ASPECT, EXPRESSION, NEITHER, NEITHER])
    assert filter_spans(logits, spans, gold=gold).tolist() == [
        ASPECT,
        EXPRESSION,
        NEITHER,
        EXPRESSION,
    ]


def test_sampling_keeps_every_positive_and_draws_negatives_afresh_for_each_sentence():
    torch.manual_seed(0)
    sentences, positive = torch.tensor([0] * 40 + [1] * 3), torch.arange(43) % 10 == 0
    draws = [sample_negatives(positive, sentences, 5) for _ in range(2)]
    for drawn in draws:
        assert drawn[positive].all()
        assert sentences[drawn & ~positive].bincount().tolist() == [5, 2]
    assert not torch.equal(*draws)
    assert sample_negatives(positive, sentences, None).all()


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_parameter_of_every_variant_gets_a_gradient(tiny_encoder, variant):
    model = untrained(tiny_encoder, **VARIANTS[variant])
    contract.check_gradients(model, labelled(), unused=["pooler"])


def test_a_data_sets_own_parse_is_used_only_when_asked_for(tiny_encoder):
    text = "good wi-fi"
    parse = Parse((span(text, "good"), span(text, "wi-fi")), ("A", "N"), (1, -1), ("mod", "top"))
    records = [replace(record(text, ("wi-fi", "good", None)), parse=parse)]
    assert "amod" in untrained(tiny_encoder, records).config.labels
    model = untrained(tiny_encoder, records, own_parses=True)
    assert (model.config.tags, model.config.labels) == (("A", "N"), ("mod", "top"))
    assert model.examples(records)[0][1].links == [((1, 1), (0, 0))]
    raw = model(trees(model, [record("good food")]))
    assert (raw.tags == OTHER_TAG).all()
    assert raw.arcs[0, 0, 1] == OTHER_LABEL


def test_a_model_without_any_pair_score_is_refused():
    with pytest.raises(ValueError, match="keep one of"):
        SynFueConfig(biaffine=False, triaffine_weight=0, syntactic_weight=0)

import re

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F
from torch.testing import assert_close

from aspectra import Result
from aspectra.models.sdrn import SDRN, SDRNConfig, network
from aspectra.models.sdrn.network import Channels, RelationUnit
from aspectra.models.sdrn.tags import NO_TERM, term_starts
from aspectra.reproduction import find_plan
from aspectra.text.pieces import stack
from tests.models import contract
from tests.samples import labelled, record

VARIANTS = {e.variant: e.config for e in find_plan("sdrn").experiments if not e.headline}


def untrained(encoder, /, **changes):
    torch.manual_seed(0)
    return SDRN.create(SDRNConfig(**changes | {"encoder": encoder, "hidden_size": 16}), labelled())


def plain_terms(tags):
    """The positions of each aspect and of each expression."""
    letters = "".join("OAaEe"[tag] for tag in tags)
    return [[range(*m.span()) for m in re.finditer(kind, letters)] for kind in ("Aa*", "Ee*")]


def plain_attention(unit, channel):
    rows = [
        torch.cat([unit.score(torch.tanh(unit.query(i) + unit.key(j))) for j in channel])
        for i in channel
    ]
    return torch.stack(rows).softmax(1)


def plain_steps(channels, h):
    """The recurrence as the paper writes it, for one sentence: the last step's P and G."""
    config, mask = channels.config, torch.ones(1, len(h), dtype=torch.bool)
    r, u = torch.zeros_like(h), torch.zeros_like(h)
    for _ in range(config.steps):
        e = torch.tanh(channels.entity_input(h) + (channels.rsm(r) if channels.rsm else 0))
        c = torch.tanh(channels.relation_input(h) + (channels.esm(u) if channels.esm else 0))
        p, g = channels.emissions(e), plain_attention(channels.relation_unit, c)
        b = torch.zeros_like(g)
        aspects, expressions = plain_terms(channels.crf.decode(p[None], mask)[0].tolist())
        for term in aspects + expressions:
            b[term.start : term.stop, term.start : term.stop] = 1
        strong = g * (g >= config.rsm_threshold)
        u, r = ((m / m.sum(1, keepdim=True)).nan_to_num() @ h for m in (b, strong))
    return p, g


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_a_term_is_a_b_and_the_i_tags_of_its_kind(tags):
    aspects, expressions = plain_terms(tags)
    starts = {i: term.start for term in aspects + expressions for i in term}
    wanted = [starts.get(i, NO_TERM) for i in range(len(tags))]
    assert term_starts(torch.tensor([tags]))[0].tolist() == wanted


@pytest.mark.parametrize(
    "changes", [{}, {"steps": 1}, {"steps": 3}, {"esm": False}, {"rsm": False}]
)
def test_channels_follow_the_papers_equations_whatever_the_padding(changes):
    torch.manual_seed(0)
    channels = Channels(SDRNConfig(hidden_size=6, **changes), 8).eval()
    states, mask = torch.randn(2, 9, 8), torch.arange(9) < torch.tensor([[9], [5]])
    emissions, relations = channels(states, mask)
    attention = channels.relation_unit(relations, mask, mask)
    for row, n in enumerate((9, 5)):
        wanted = plain_steps(channels, states[row, :n])
        assert_close((emissions[row, :n], attention[row, :n, :n]), wanted)


def test_attention_in_blocks_has_the_same_values_and_gradients(monkeypatch):
    torch.manual_seed(0)
    unit, channel = RelationUnit(4), torch.randn(2, 7, 4, requires_grad=True)
    mask = torch.ones(2, 7, dtype=torch.bool)

    def run():
        attention = unit(channel, mask, mask)
        return attention, torch.autograd.grad(
            attention.square().sum(), [channel, *unit.parameters()]
        )

    whole = run()
    monkeypatch.setattr(network, "BLOCK_VALUES", 3 * 7 * 4)
    assert_close(run(), whole)


@pytest.mark.parametrize("form", ["paper", "code"])
def test_loss_is_that_of_the_gold_tags_and_links(tiny_encoder, form):
    model = untrained(tiny_encoder, relation_loss=form).eval()
    # Pieces: [CLS] weak battery life x ##y [SEP]
    text = "weak battery life xy"
    batch = model.examples([record(text, ("battery life", "weak", None), (None, "xy", None))])
    tags, links = torch.tensor([[0, 3, 1, 2, 3, 4, 0]]), torch.zeros(7, 7)
    links[1, 2:4] = links[2:4, 1] = 1
    p, g = plain_steps(model.channels, model.encoder(torch.tensor([batch[0][0].pieces.ids]))[0])
    entities = -model.channels.crf.log_likelihood(p[None], tags, torch.ones(1, 7, dtype=torch.bool))
    if form == "paper":
        relations = -(links * g.log() + (1 - links) * (1 - g).log()).sum()
    else:
        two_classes = torch.stack([1 - g, g], 2).view(-1, 2)
        relations = 9 * F.cross_entropy(two_classes, links.long().view(-1), torch.tensor([0.01, 1]))
    assert_close(model.loss(batch), entities[0] + relations)


@torch.no_grad()
def test_inference_layer_scores_the_attention_that_terms_spend_on_each_other(tiny_encoder):
    model = untrained(tiny_encoder).eval()
    [[(_, words)]] = model.read(
        [Result("Rude staff and xyz lovely food but ab weak battery life and the keys are noisy")]
    )
    # Centred, so that every tag comes up whatever the random weights.
    model.channels.emissions.bias -= model(stack([words.pieces]))[0][0].mean(0)
    [found] = model.decode([words])
    p, g = plain_steps(model.channels, model.encoder(torch.tensor([words.pieces.ids]))[0])
    tags = model.channels.crf.decode(p[None], model(stack([words.pieces]))[2])[0]
    aspects, expressions = (
        [(term[0], term[-1]) for term in terms]
        for terms in plain_terms(tags[list(words.pieces.bounds[:-1])].tolist())
    )
    assert aspects and expressions
    assert [[term for term, _ in terms] for terms in found[:2]] == [aspects, expressions]
    wanted = [
        [
            (g[a, o].sum(1).mean() + g[o, a].sum(1).mean()) / 2
            for o in map(words.pieces_of, expressions)
        ]
        for a in map(words.pieces_of, aspects)
    ]
    assert_close(found.links, torch.tensor(wanted))


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_parameter_of_every_variant_gets_a_gradient(tiny_encoder, variant):
    model = untrained(tiny_encoder, **VARIANTS[variant])
    contract.check_gradients(model, labelled(), unused=["pooler"])

"""What SynFue makes of syntax: the arcs behind a pair, and each label's weight by POS tag."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import NamedTuple

import torch
from torch import Tensor

from aspectra.models.pairs import Bounds, batches
from aspectra.models.synfue.fusion import FIRST_LABEL, FIRST_TAG, NO_ARC, Sentences
from aspectra.models.synfue.model import SynFue, Tree
from aspectra.models.synfue.scoring import Candidates
from aspectra.models.synfue.spans import ASPECT, EXPRESSION
from aspectra.records import Opinion, Result, Span
from aspectra.text import Sentence
from aspectra.text.alignment import align

_CUTS_AT_ONCE = 8


class Arc(NamedTuple):
    head: Span
    dependent: Span
    label: str
    effect: float
    """How far the pair's logit falls when this arc is cut. Below 0 if it speaks against it."""


@torch.inference_mode()
def explain(model: SynFue, text: str) -> list[tuple[Opinion, list[Arc]]]:
    """Each pair in the text with the arcs of its sentence, those that help it most first.

    An arc reaches a score both through the graph layers and through the syntactic-aware score,
    so its effect is measured: it is cut, and the same terms are scored again.
    """
    record = Result(text)
    found = [o for o in model.eval().predictor().extract([record])[0] if o.aspect and o.expression]
    read = model.read([record])[0]
    explained = {}
    for (sentence, tree), own in zip(read, align([s for s, _ in read], found), strict=True):
        if own:
            [(aspects, expressions, _)] = model.decode([tree])
            terms = [[bounds for bounds, _ in each] for each in (aspects, expressions)]
            effects = _effects(model, tree, *terms)
            for position, _, aspect, expression in own:
                # Markup inside a term shortens its span, so the term is found by containment.
                a, e = map(_holding, terms, (aspect, expression), strict=True)
                explained[position] = _arcs(text, sentence, tree, effects[:, a, e].tolist())
    return [(opinion, explained[position]) for position, opinion in enumerate(found)]


def _holding(terms: Sequence[Bounds], part: Bounds | None) -> int:
    return next(i for i, (first, last) in enumerate(terms) if part and first <= part[0] <= last)


def _effects(
    model: SynFue, tree: Tree, aspects: Sequence[Bounds], expressions: Sequence[Bounds]
) -> Tensor:
    """The fall of each logit when a word is cut from its head: [words, aspects, expressions]."""
    whole, heads = model([tree]), model.tensor(tree.heads)
    bounds = model.tensor([*aspects, *expressions])
    kinds = model.tensor([ASPECT] * len(aspects) + [EXPRESSION] * len(expressions))

    def logits(arcs: Tensor) -> Tensor:
        copies = Sentences(*(x.expand(len(arcs), *x.shape[1:]) for x in whole))._replace(arcs=arcs)
        rows = torch.arange(len(arcs), device=model.device).repeat_interleave(len(bounds))
        spans = torch.cat([rows[:, None], bounds.repeat(len(arcs), 1)], 1)
        fused = model.fusion(copies)
        vectors = model.span_encoder(fused.states, copies.summary, spans)
        pairs = Candidates.of(spans, kinds.repeat(len(arcs)))
        scores: Tensor = model.pair_scorer(vectors, fused.relevance, arcs, pairs)
        return scores.view(len(arcs), len(aspects), len(expressions))

    cut = whole.arcs.repeat(len(heads), 1, 1)  # copy i lacks the arc from word i to its head
    word = (heads >= 0).nonzero()[:, 0]
    cut[word, word, heads[word]] = cut[word, heads[word], word] = NO_ARC
    return logits(whole.arcs) - torch.cat([logits(arcs) for arcs in cut.split(_CUTS_AT_ONCE)])


def _arcs(text: str, sentence: Sentence, tree: Tree, effects: Sequence[float]) -> list[Arc]:
    words = [sentence.span(text, i, i) for i in range(len(sentence.words))]
    arcs = [
        Arc(words[head], word, label, round(effect, 3))
        for word, head, label, effect in zip(words, tree.heads, tree.labels, effects, strict=True)
        if head >= 0
    ]
    return sorted(arcs, key=lambda arc: -arc.effect)


@torch.inference_mode()
def label_weights(
    model: SynFue, texts: Iterable[str], min_count: int = 5
) -> dict[tuple[str, str], float]:
    """The last graph layer's mean attention, by an arc's label and the tag of the word attended to.

    1 is an even share among a word's neighbours. Pairs met under `min_count` times are left out.
    """
    config, weights = model.eval().config, defaultdict(list)
    read = model.read([Result(text) for text in texts])
    for batch in batches([tree for text in read for _, tree in text]):
        sentences = model(batch)
        arcs, tags = sentences.arcs, sentences.tags[:, None].expand_as(sentences.arcs)
        shares = model.fusion(sentences).attention * (arcs != NO_ARC).sum(2, keepdim=True)
        known = (arcs >= FIRST_LABEL) & (tags >= FIRST_TAG)
        edges = zip(arcs[known].tolist(), tags[known].tolist(), shares[known].tolist(), strict=True)
        for label, tag, share in edges:
            weights[config.labels[label - FIRST_LABEL], config.tags[tag - FIRST_TAG]].append(share)
    return {key: mean(shares) for key, shares in weights.items() if len(shares) >= min_count}

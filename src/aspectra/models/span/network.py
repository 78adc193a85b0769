"""Find spans, pair them, and judge the pairs.

Word 0 of each sentence is the encoder's start token, and the span over it is the implicit span.
Spans are rows of [sentence, first word, last word].
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.nn.dropout import Dropout
from aspectra.nn.transformer import Transformer, word_states
from aspectra.records import POLARITIES
from aspectra.runtime.span import SpanConfig

MASKED = -1e4
CANDIDATE_LOGIT = -4.0
"""A span goes on to be paired above this score (2%), so the cost follows the number of terms."""
MAX_CANDIDATES = 40
"""Of each kind, in a sentence. It bounds the work when the detector is unsure of everything."""
_DISTANCES = 16


class SpanPooler(nn.Module):
    """A span from its first word, last word, mean word and width. Words are projected once."""

    def __init__(self, n_in: int, n_out: int, max_words: int) -> None:
        super().__init__()
        self.first = nn.Linear(n_in, n_out)
        self.last = nn.Linear(n_in, n_out)
        self.mean = nn.Linear(n_in, n_out)
        self.width = nn.Embedding(max_words, n_out)
        nn.init.normal_(self.width.weight, std=0.1)

    def forward(self, words: Tensor, sentence: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """The index tensors broadcast against each other."""
        start, end = (sentence * words.shape[1] + word for word in (first, last))
        inner = self.mean(words)
        sums = inner.cumsum(1)
        total = _rows(sums, end) - _rows(sums - inner, start)
        width = last - first
        return F.gelu(
            _rows(self.first(words), start)
            + _rows(self.last(words), end)
            + total / (width + 1).unsqueeze(-1)
            + self.width(width.clamp(max=self.width.num_embeddings - 1))
        )


class Pairs(NamedTuple):
    bounds: Tensor  # [pairs, 5]: sentence, then the bounds of the aspect and of the expression
    link: Tensor  # [pairs]
    polarity: Tensor  # [pairs, polarities]
    category: Tensor  # [pairs, categories]


class Logits(NamedTuple):
    spans: Tensor  # [batch, 2, words * widths], aspects then expressions
    pairs: Pairs
    given: Tensor  # [given spans, polarities]


class PairScorer(nn.Module):
    """Whether an expression judges an aspect, and how."""

    def __init__(self, n_in: int, size: int, n_categories: int, dropout: float) -> None:
        super().__init__()
        self.aspect = nn.Linear(size, 2 * size)
        self.expression = nn.Linear(size, 2 * size)
        self.between = nn.Linear(n_in, size)
        self.distance = nn.Embedding(2 * _DISTANCES + 2, size)
        nn.init.normal_(self.distance.weight, std=0.1)
        self.dropout = Dropout(dropout)
        self.link = nn.Linear(size, 1)
        self.polarity = nn.Linear(size, len(POLARITIES))
        self.category = nn.Linear(size, max(n_categories, 1))

    def forward(
        self, words: Tensor, spans: Tensor, states: Tensor, aspect: Tensor, expression: Tensor
    ) -> Pairs:
        """Score the pairs that `aspect` and `expression` index in `spans` and their `states`."""
        bounds = torch.cat([spans[aspect], spans[expression][:, 1:]], 1)
        sentence, a_first, a_last, e_first, e_last = bounds.unbind(1)
        implicit = (a_first == 0) | (e_first == 0)
        left = torch.minimum(a_last, e_last)
        gap = (torch.maximum(a_first, e_first) - left).clamp(min=0)
        n_between = (gap - 1).clamp(min=0) * (~implicit).long()
        sums = self.between(words).cumsum(1)
        left = sentence * words.shape[1] + left
        between = _rows(sums, left + n_between) - _rows(sums, left)
        distance = gap.clamp(max=_DISTANCES) * (e_first - a_first).sign() + _DISTANCES + 1
        a_sum, a_product = F.embedding(aspect, self.aspect(states)).chunk(2, 1)
        e_sum, e_product = F.embedding(expression, self.expression(states)).chunk(2, 1)
        hidden = self.dropout(
            F.gelu(
                a_sum
                + e_sum
                + a_product * e_product
                + between / n_between.clamp(min=1)[:, None]
                + self.distance(distance * (~implicit).long())
            )
        )  # [pairs, hidden]
        return Pairs(bounds, self.link(hidden)[:, 0], self.polarity(hidden), self.category(hidden))


class PolarityReader(nn.Module):
    """The polarity of a given span, from one attention head over its sentence."""

    def __init__(self, n_in: int, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, n_in)
        self.hidden = nn.Linear(size + n_in, size)
        self.polarity = nn.Linear(size, len(POLARITIES))
        self.scale: float = n_in**-0.5

    def forward(self, states: Tensor, words: Tensor, present: Tensor) -> Tensor:
        """`states` is [given, hidden], and `words` [given, words, encoder] their sentences."""
        scores = (words * self.query(states)[:, None]).sum(2) * self.scale
        weights = scores.masked_fill(~present, MASKED).softmax(1)
        context = (weights[:, :, None] * words).sum(1)
        logits: Tensor = self.polarity(F.gelu(self.hidden(torch.cat([states, context], 1))))
        return logits


class SpanNetwork(nn.Module):
    def __init__(self, config: SpanConfig, encoder: Transformer) -> None:
        super().__init__()
        self.max_words = config.max_span_words
        self.encoder = encoder
        # Words that training never sees keep their place beside those that it does.
        encoder.model.get_input_embeddings().requires_grad_(False)
        self.conventions = nn.Embedding(len(config.conventions), encoder.size)
        nn.init.normal_(self.conventions.weight, std=0.01)
        self.dropout = Dropout(config.dropout)
        # Every span meets the detector, so it is narrow; only its choices get the wide pooler.
        self.detector_pooler = SpanPooler(encoder.size, config.detector_size, self.max_words)
        self.detector = nn.Linear(config.detector_size, 2)
        nn.init.constant_(self.detector.bias, CANDIDATE_LOGIT - 0.5)
        self.pooler = SpanPooler(encoder.size, config.hidden_size, self.max_words)
        self.pair_scorer = PairScorer(
            encoder.size, config.hidden_size, len(config.categories), config.dropout
        )
        self.polarity_reader = PolarityReader(encoder.size, config.hidden_size)

    def forward(
        self,
        ids: Tensor,
        first: Tensor,
        last: Tensor,
        conventions: Tensor,
        given: Tensor,
        lengths: Tensor | None = None,
        forced: Tensor | None = None,
    ) -> Logits:
        """`forced`, shaped like the span logits, marks spans to pair whatever their score."""
        pieces = self.encoder(ids, lengths, self.conventions(conventions))
        words = self.dropout(word_states(pieces, first, last))  # [batch, words, encoder]
        n_words = (first > 0).long().sum(1)
        span_logits = self._detect(words, n_words)

        chosen = _best(span_logits)
        if forced is not None:
            chosen = chosen | forced
        sentence, role, cell = chosen.nonzero().unbind(1)
        start = torch.div(cell, self.max_words, rounding_mode="floor")
        spans = torch.stack([sentence, start, cell - start * (self.max_words - 1)], 1)
        states = self.pooler(words, *torch.cat([spans, given]).unbind(1))  # [spans + given, hidden]

        meets = (sentence[:, None] == sentence) & (role[:, None] < role)
        aspect, expression = meets.nonzero().unbind(1)
        pairs = self.pair_scorer(words, spans, states, aspect, expression)
        # A pair is no likelier than its spans; the scorer learns what they leave open.
        detected = span_logits.flatten()[(2 * sentence + role) * span_logits.shape[2] + cell]
        prior = -F.softplus(-detected)
        pairs = pairs._replace(link=pairs.link + prior[aspect] + prior[expression])

        present = torch.arange(words.shape[1], device=ids.device) <= n_words[:, None]
        judged = self.polarity_reader(
            states[spans.shape[0] :], words.index_select(0, given[:, 0]), present[given[:, 0]]
        )
        return Logits(span_logits, pairs, judged)

    def _detect(self, words: Tensor, n_words: Tensor) -> Tensor:
        sentence = torch.arange(words.shape[0], device=words.device)[:, None, None]
        first = torch.arange(words.shape[1], device=words.device)[None, :, None]
        last = first + torch.arange(self.max_words, device=words.device)
        real = (last <= n_words[:, None, None]) & ((first > 0) | (last == 0))
        last = torch.minimum(last, first.max())
        states = self.detector_pooler(
            words, sentence, first, last
        )  # [batch, words, widths, hidden]
        logits: Tensor = self.detector(states).masked_fill(~real[..., None], MASKED)
        return logits.flatten(1, 2).transpose(1, 2)


def _rows(states: Tensor, index: Tensor) -> Tensor:
    """Rows of [batch, words, hidden] by `sentence * words + word`."""
    return F.embedding(index, states.flatten(0, 1))


def _best(logits: Tensor) -> Tensor:
    """Which spans become candidates. The padding sets the floor for short and sure sentences."""
    floor = logits.new_full((logits.shape[0], 2, MAX_CANDIDATES + 1), CANDIDATE_LOGIT)
    cut = torch.cat([logits.detach(), floor], 2).topk(MAX_CANDIDATES + 1).values[:, :, -1:]
    return logits > cut


def probabilities(logits: Logits) -> tuple[Tensor, ...]:
    """The fields of `runtime.decoding.Scores`."""
    pairs = logits.pairs
    return (
        pairs.bounds,
        pairs.link.sigmoid(),
        pairs.polarity.softmax(1),
        pairs.category.argmax(1),
        logits.given.softmax(1),
    )

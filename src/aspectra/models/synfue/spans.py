"""Span representation and filtering. A span is a row of [sentence, first word, last word]."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.synfue.config import SynFueConfig
from aspectra.nn.dropout import Dropout

NEITHER, ASPECT, EXPRESSION = KINDS = range(3)


def all_spans(mask: Tensor, max_words: int) -> Tensor:
    """Every span of the real words, in order of sentence, start and width: [spans, 3]."""
    fits = F.pad(mask, (0, max_words - 1)).unfold(1, max_words, 1)  # [batch, first, width]
    sentence, first, width = fits.nonzero().unbind(1)
    return torch.stack([sentence, first, first + width], 1)


def span_max(states: Tensor, spans: Tensor) -> Tensor:
    """The element-wise maximum of `states` [batch, length, size] over each span: [spans, size].

    A span is the union of two runs whose length is a power of two, and runs double in one shift.
    """
    sentence, first, last = spans.unbind(1)
    level = (last - first + 1).float().log2().long()
    runs = [states.flatten(0, 1)]
    for shift in range(int(level.max())):
        runs.append(torch.maximum(runs[-1], runs[-1].roll(-(1 << shift), 0)))
    table, row = torch.cat(runs), level * len(runs[0]) + sentence * states.shape[1]
    front, back = (table.index_select(0, row + at) for at in (first, last + 1 - (1 << level)))
    return torch.maximum(front, back)


class SpanEncoder(nn.Module):
    """s = FFN([h_i; h_j; h_cls; max h_t; z]), with its matrix split so that ends cost per word."""

    def __init__(self, config: SynFueConfig, input_size: int, size: int) -> None:
        super().__init__()
        self.dropout = Dropout(config.span_dropout)
        self.first = nn.Linear(input_size, size)
        self.last = nn.Linear(input_size, size, bias=False)
        self.pooling = config.span_pooling
        if self.pooling:
            self.summary = nn.Linear(size, size, bias=False)
            self.pooled = nn.Linear(input_size, size, bias=False)
            self.width = nn.Sequential(
                nn.Embedding(config.max_span_words, config.width_size),
                nn.Linear(config.width_size, size, bias=False),
            )

    def forward(self, states: Tensor, summary: Tensor, spans: Tensor) -> Tensor:
        sentence, first, last = spans.unbind(1)
        words, row = states.flatten(0, 1), sentence * states.shape[1]
        total = self.first(self.dropout(words)).index_select(0, row + first)
        total = total + self.last(self.dropout(words)).index_select(0, row + last)
        if self.pooling:
            total = total + self.summary(self.dropout(summary)).index_select(0, sentence)
            total = total + self.pooled(self.dropout(span_max(states, spans)))
            total = total + self.width(last - first)
        return F.gelu(total)  # [spans, hidden]


def filter_spans(
    logits: Tensor, spans: Tensor, *, filtering: bool = True, gold: Tensor | None = None
) -> Tensor:
    """The kind of each span: `NEITHER` unless it is a term that no likelier term overlaps.

    In training, `gold` terms are always kept, so the pair scorer sees true and false terms.
    """
    best, kinds = logits.detach()[:, ASPECT:].max(1)
    margin, kinds = best - logits.detach()[:, NEITHER], kinds + ASPECT
    if gold is not None:
        margin, kinds = margin.where(gold == NEITHER, torch.inf), kinds.where(gold == NEITHER, gold)
    sentence, first, last = spans.unbind(1)
    steps = torch.arange(int((last - first).max()) + 1, device=spans.device)
    words = torch.minimum(first[:, None] + steps, last[:, None])  # [spans, width]
    words = words + sentence[:, None] * (last.max() + 1)
    top = margin.new_full((int(words.max()) + 1,), -torch.inf)  # the best margin at each word
    top.scatter_reduce_(0, words.flatten(), margin.repeat_interleave(len(steps)), "amax")
    kept = margin >= top[words].amax(1)
    return kinds.where(kept & (margin > 0) if filtering else kept, NEITHER)


def ranks(groups: Tensor) -> Tensor:
    """Each item's place within its group, given sorted group numbers."""
    groups = groups.contiguous()
    return torch.arange(len(groups), device=groups.device) - torch.searchsorted(groups, groups)


def sample_negatives(positive: Tensor, sentences: Tensor, limit: int | None) -> Tensor:
    """A mask of all positive items, and of up to `limit` random others from each sentence."""
    if limit is None:
        return torch.ones_like(positive)
    others = (~positive).nonzero()[:, 0]
    others = others[torch.randperm(len(others), device=others.device)]
    groups, order = sentences[others].sort(stable=True)
    return positive.index_fill(0, others[order][ranks(groups) < limit], True)

"""The syntax fusion encoder: layers of local POS attention and label-aware graph convolution."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from aspectra.models.synfue.config import SynFueConfig
from aspectra.nn.dropout import Dropout

NO_ARC, SELF_LOOP, OTHER_LABEL, FIRST_LABEL = range(4)
OTHER_TAG, FIRST_TAG = range(2)


class Sentences(NamedTuple):
    words: Tensor  # v: [batch, words, hidden]
    summary: Tensor  # h_cls: [batch, hidden]
    tags: Tensor  # [batch, words]
    arcs: Tensor  # [batch, words, words]: labels, the same both ways. Padding has only self-loops
    mask: Tensor  # [batch, words]


class Relevance(NamedTuple):
    """r_tj = W_5·[e_j; p_j; x_tj] = of_word[j] + of_label[arcs[t, j]], never built for all t, j."""

    of_word: Tensor  # [batch, words, size]
    of_label: Tensor  # [labels, size]


class Fused(NamedTuple):
    states: Tensor  # h: [batch, words, size]
    relevance: Relevance | None  # of the last layer
    attention: Tensor  # α of the last layer: [batch, words, words]


class LocalPosAttention(nn.Module):
    """a_t = Σ_i γ_ti·p_i, where γ_ti is the softmax of w_1ᵀ·[e_i; p_i] over |i − t| ≤ window."""

    def __init__(self, input_size: int, window: int) -> None:
        super().__init__()
        self.score = nn.Linear(input_size, 1, bias=False)
        self.window = window

    def forward(self, tagged: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        positions = torch.arange(mask.shape[1], device=mask.device)
        distance = (positions[:, None] - positions).abs()
        near = (distance <= self.window) & mask[:, None] | (distance == 0)
        scores: Tensor = self.score(tagged).mT  # [batch, 1, words]
        return scores.where(near, -torch.inf).softmax(2) @ tags


class LabelAwareGCN(nn.Module):
    """g_t = ReLU(Σ_j α_tj·(W_2·e_j + W_3·x_tj + W_4·p_j + b)) over t, its head and dependents."""

    def __init__(self, input_size: int, label_size: int, size: int, relevance_size: int) -> None:
        super().__init__()
        self.word_message = nn.Linear(input_size, size)  # W_2, W_4 and b
        self.label_message = nn.Linear(label_size, size, bias=False)  # W_3
        self.relevance = None
        if relevance_size:  # W_5, split by input
            parts = (nn.Linear(n, relevance_size, bias=False) for n in (input_size, label_size))
            self.relevance = nn.ModuleList(parts)

    def forward(
        self, tagged: Tensor, labels: Tensor, arcs: Tensor
    ) -> tuple[Tensor, Relevance | None, Tensor]:
        """g, r and α, from [e; p] of each word and the table of label embeddings."""
        relevance, scores = None, tagged.new_zeros(())
        if self.relevance:
            relevance = Relevance(self.relevance[0](tagged), self.relevance[1](labels))
            # The mean, not the sum: one Adam step on hundreds of summed rows saturates a softmax.
            scores = relevance.of_word.mean(2)[:, None] + relevance.of_label.mean(1)[arcs]
        attention = scores.where(arcs != NO_ARC, -torch.inf).softmax(2)  # [batch, words, words]
        by_label = attention.new_zeros(*arcs.shape[:2], len(labels)).scatter_add(2, arcs, attention)
        heard = attention @ self.word_message(tagged) + self.label_message(by_label @ labels)
        return heard.relu(), relevance, attention


class SyntaxFusion(nn.Module):
    def __init__(self, config: SynFueConfig, size: int) -> None:
        super().__init__()
        self.config = config
        syntax = config.syntax_size
        self.dropout = Dropout(config.dropout)
        self.tags = nn.Embedding(FIRST_TAG + len(config.tags), syntax)
        self.labels = nn.Embedding(FIRST_LABEL + len(config.labels), syntax, padding_idx=NO_ARC)
        with torch.no_grad():  # training may never meet these two, so they start as no signal
            self.tags.weight[OTHER_TAG] = self.labels.weight[OTHER_LABEL] = 0
        attends = config.pos_tags and config.pos_attention
        output_size = size + syntax * attends
        self.size = size + output_size
        self.pos_attention, self.gcn = nn.ModuleList(), nn.ModuleList()
        for layer in range(1, config.layers + 1):
            tagged_size = (size if layer == 1 else output_size) + syntax
            if attends:
                self.pos_attention.append(LocalPosAttention(tagged_size, config.window))
            # α needs only the mean of r, which one row gives. The pair scorer needs all of r.
            scored = layer == config.layers and config.syntactic_weight
            self.gcn.append(
                LabelAwareGCN(tagged_size, syntax, size, size if scored else int(config.gcn))
            )

    def forward(self, sentences: Sentences) -> Fused:
        words = states = self.dropout(sentences.words)
        tags, arcs = self.tags(sentences.tags), sentences.arcs
        labels = self.labels(torch.arange(self.labels.num_embeddings, device=arcs.device))
        if not self.config.gcn:
            arcs = arcs.where(arcs == SELF_LOOP, NO_ARC)
        for layer, gcn in enumerate(self.gcn):
            tagged = torch.cat([states, tags], 2)
            states, relevance, attention = gcn(tagged, labels, arcs)
            if self.pos_attention:
                local = self.pos_attention[layer](tagged, tags, sentences.mask)
                states = torch.cat([local, states], 2)
        return Fused(self.dropout(torch.cat([words, states], 2)), relevance, attention)

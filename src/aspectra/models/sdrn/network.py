"""The two channels and the mechanisms that keep them in step. All of it runs on word pieces."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from aspectra.models.pairs import PairConfig
from aspectra.models.sdrn.tags import NO_TERM, TAGS, term_starts
from aspectra.nn.crf import CRF
from aspectra.nn.dropout import Dropout

BLOCK_VALUES = 1 << 22
"""The most of the [pieces, pieces, hidden] sums of additive attention that exist at once."""


class SDRNConfig(PairConfig):
    hidden_size: int = Field(default=250, ge=1)
    steps: int = Field(default=2, ge=1)
    """T. With one step, neither channel hears from the other."""
    esm: bool = True
    """Entity synchronisation: the relation channel learns which pieces form a term."""
    rsm: bool = True
    """Relation synchronisation: the entity channel learns what each piece attends to."""
    rsm_threshold: float = Field(default=0.1, ge=0, le=1)
    """β. Weaker attention is not passed on."""
    relation_loss: Literal["paper", "code"] = "paper"
    """The paper's cross-entropy, or the class-weighted form in its authors' code."""
    attention_gain: float = Field(default=3, gt=0)
    """Scales the first values of A_1 and A_2. With the authors' 1, tanh starts nearly linear, so
    c_i cancels in the softmax and every piece attends alike for many epochs."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    """The authors use 0.5, with which links are learned more slowly."""


class RelationUnit(nn.Module):
    """G_ij = softmax over j of vᵀ·tanh(A_1·c_i + A_2·c_j + b)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size)
        self.key = nn.Linear(size, size, bias=False)
        self.score = nn.Linear(size, 1, bias=False)

    def forward(self, channel: Tensor, mask: Tensor, rows: Tensor) -> Tensor:
        """G [batch, pieces, pieces]. Only the `rows` asked for are computed; the others are 0."""
        keys = self.key(channel)
        sentences, queries = rows.nonzero()[:, 0], self.query(channel[rows])
        size = max(BLOCK_VALUES // keys[0].numel(), 1)
        blocks = zip(torch.split(queries, size), torch.split(sentences, size), strict=True)
        if torch.is_grad_enabled() and len(queries) > size:
            # Keeping each block for the backward pass would undo the bound on memory.
            scores = [checkpoint(self._scores, keys, *b, use_reentrant=False) for b in blocks]
        else:
            scores = [self._scores(keys, *block) for block in blocks]
        attention = torch.cat(scores).masked_fill(~mask[sentences], -torch.inf).softmax(1)
        return attention.new_zeros(*mask.shape, mask.shape[1]).index_put((rows,), attention)

    def _scores(self, keys: Tensor, queries: Tensor, sentences: Tensor) -> Tensor:
        sums = keys.index_select(0, sentences).add_(queries[:, None])  # [rows, pieces, hidden]
        return sums.tanh_() @ self.score.weight[0]


def synchronise_entities(values: Tensor, tags: Tensor) -> Tensor:
    """ESM: each piece gets the mean of `values` over its term, or zero outside any term."""
    starts = term_starts(tags)[..., None]
    inside = (starts != NO_TERM).to(values.dtype)
    starts = starts.clamp(min=0)
    sizes = torch.zeros_like(inside).scatter_add(1, starts, inside).clamp(min=1)
    starts = starts.expand_as(values)
    means = torch.zeros_like(values).scatter_add(1, starts, values * inside) / sizes
    return means.gather(1, starts) * inside


def synchronise_relations(values: Tensor, attention: Tensor, threshold: float) -> Tensor:
    """RSM: each piece gets the weighted mean of `values` over the pieces that it attends to."""
    strong = attention * (attention >= threshold)
    return nn.functional.normalize(strong, p=1, dim=2) @ values


class Channels(nn.Module):
    """The recurrent steps, between the encoder and the loss or the inference layer."""

    def __init__(self, config: SDRNConfig, input_size: int) -> None:
        super().__init__()
        self.config = config

        def projection() -> nn.Linear:
            return nn.Linear(input_size, config.hidden_size, bias=False)

        self.dropout = Dropout(config.dropout)
        self.entity_input, self.relation_input = projection(), projection()  # W_es, W_cs
        self.rsm = projection() if config.rsm and config.steps > 1 else None  # W_er
        self.esm = projection() if config.esm and config.steps > 1 else None  # W_cu
        self.emissions = nn.Linear(config.hidden_size, len(TAGS))
        self.crf = CRF(len(TAGS))
        self.relation_unit = RelationUnit(config.hidden_size)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                attends = module in (self.relation_unit.query, self.relation_unit.key)
                nn.init.xavier_uniform_(module.weight, config.attention_gain if attends else 1)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The last step's emissions [batch, pieces, tags] and relation channel [.., hidden]."""
        states = self.dropout(states)
        # (M·H)·W = M·(H·W), so H is projected once and all mixing runs at the channels' width.
        entity_input, relation_input = self.entity_input(states), self.relation_input(states)
        partners = self.rsm(states) if self.rsm else None
        terms = self.esm(states) if self.esm else None
        emissions, relations = self.emissions(entity_input.tanh()), relation_input.tanh()
        for _ in range(self.config.steps - 1):
            last_emissions, last_relations = emissions, relations  # neither waits for the other
            if partners is not None:
                attention = self.relation_unit(last_relations, mask, mask)
                heard = synchronise_relations(partners, attention, self.config.rsm_threshold)
                emissions = self.emissions((entity_input + heard).tanh())
            if terms is not None:
                heard = synchronise_entities(terms, self.crf.decode(last_emissions, mask))
                relations = (relation_input + heard).tanh()
        return emissions, relations


def link_scores(attention: Tensor, members: Tensor) -> Tensor:
    """δ of every two terms: the mean of the shares of attention that each spends on the other.

    `members` [batch, terms, pieces] is 1 where a piece lies in a term.
    """
    spent = members @ attention @ members.mT / members.sum(2, keepdim=True).clamp(min=1)
    return (spent + spent.mT) / 2  # [batch, terms, terms]

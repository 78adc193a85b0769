"""The SDRN family: its joint loss, inference layer and files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from aspectra.models.base import Schedule
from aspectra.models.pairs import Bounds, Found, Labels, PairModel, fitted
from aspectra.models.sdrn.network import Channels, SDRNConfig, link_scores
from aspectra.models.sdrn.tags import B_ASPECT, B_EXPRESSION, OUTSIDE, term_starts
from aspectra.nn.transformer import Transformer
from aspectra.records import Result
from aspectra.text import Sentence, split_sentences
from aspectra.text.pieces import PieceBatch, Pieces, stack


class Words(NamedTuple):
    pieces: Pieces

    def pieces_of(self, term: Bounds) -> slice:
        return slice(self.pieces.bounds[term[0]], self.pieces.bounds[term[1] + 1])


class SDRN(PairModel[SDRNConfig, Words]):
    family = "sdrn"
    config_type = SDRNConfig

    def __init__(self, config: SDRNConfig, encoder: Transformer) -> None:
        super().__init__(config)
        self.encoder = encoder
        self.channels = Channels(config, encoder.size)

    @classmethod
    def create(cls, config: SDRNConfig, train: Sequence[Result]) -> Self:
        return cls(fitted(config, train), Transformer.pretrained(config.encoder))

    @classmethod
    def restore(cls, config: SDRNConfig, folder: Path) -> Self:
        return cls(config, Transformer.restore(folder))

    def save_assets(self, folder: Path) -> None:
        self.encoder.save_assets(folder)

    def schedule(self) -> Schedule:
        rate = 1e-4 if self.encoder.size < 768 else 4e-5
        return Schedule(patience=5, batch_size=10, encoder_learning_rate=rate, warmup=0.1)

    def read(self, records: Sequence[Result]) -> list[list[tuple[Sentence, Words]]]:
        encode = self.encoder.pieces.encode
        return [[(s, Words(encode(s.words))) for s in split_sentences(r.text)] for r in records]

    def forward(self, pieces: PieceBatch) -> tuple[Tensor, Tensor, Tensor]:
        """The last step's emissions and relation channel, and the mask of real pieces."""
        ids, lengths = self.tensor(pieces.ids), self.tensor(pieces.lengths)
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
        emissions, relations = self.channels(self.encoder(ids, lengths), mask)
        return emissions, relations, mask

    def loss(self, batch: Sequence[tuple[Words, Labels]]) -> Tensor:
        emissions, relations, mask = self(stack([words.pieces for words, _ in batch]))
        tags, links = map(self.tensor, _targets(batch, mask.shape[1]))
        attention = self.channels.relation_unit(relations, mask, mask)
        entity_loss = -self.channels.crf.log_likelihood(emissions, tags, mask).mean()
        if self.config.relation_loss == "paper":
            summed = F.binary_cross_entropy(attention, links.to(attention), reduction="sum")
            return entity_loss + summed / len(batch)
        weights: Tensor = torch.where(links, 1, 0.01) * (mask[:, None] & mask[:, :, None])
        each = F.softplus(torch.where(links, 1 - 2 * attention, 2 * attention - 1))
        return entity_loss + 9 * (weights * each).sum() / weights.sum()

    def decode(self, batch: Sequence[Words]) -> list[Found]:
        pieces = stack([words.pieces for words in batch])
        emissions, relations, mask = self(pieces)
        first, last = self.tensor(pieces.first[:, 1:]), self.tensor(pieces.last[:, 1:])
        # A word takes the tag of its first piece, so that no term stops inside a word.
        piece_tags = self.channels.crf.decode(emissions, mask)
        tags = piece_tags.gather(1, first).where(first > 0, OUTSIDE)  # [batch, words]
        starts = term_starts(tags)
        # Terms are numbered by their first word; most numbers stay empty.
        numbers = torch.arange(tags.shape[1], device=self.device)
        sizes = (starts[:, None] == numbers[:, None]).sum(2)  # [batch, terms], in words
        ends = (numbers + sizes - 1).clamp(min=0)
        positions = torch.arange(mask.shape[1], device=self.device)
        members = (first[..., None] <= positions) & (positions <= last.gather(1, ends)[..., None])
        members &= (sizes > 0)[..., None]  # [batch, terms, pieces]

        aspects, expressions = tags == B_ASPECT, tags == B_EXPRESSION
        has_both = (aspects.any(1) & expressions.any(1))[:, None]
        attention = self.channels.relation_unit(relations, mask, members.any(1) & has_both)
        weights = members.to(attention)
        links = link_scores(attention, weights).cpu()
        sureness = emissions.softmax(2).gather(2, piece_tags[..., None])
        confidence = ((weights @ sureness)[..., 0] / weights.sum(2).clamp(min=1)).tolist()
        last_words = ends.tolist()

        def found(row: int) -> Found:
            a, e = (kind[row].nonzero()[:, 0].tolist() for kind in (aspects, expressions))
            terms = {i: ((i, last_words[row][i]), confidence[row][i]) for i in a + e}
            return Found([terms[i] for i in a], [terms[i] for i in e], links[row, a][:, e])

        return [found(row) for row in range(len(batch))]


def _targets(
    batch: Sequence[tuple[Words, Labels]], length: int
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The gold tags [batch, pieces] and links Z [batch, pieces, pieces]."""
    tags = np.full((len(batch), length), OUTSIDE, np.int64)
    links = np.zeros((len(batch), length, length), bool)
    for row, (words, labels) in enumerate(batch):
        for begin, terms in (B_ASPECT, labels.aspects), (B_EXPRESSION, labels.expressions):
            for term in map(words.pieces_of, terms):
                if not tags[row, term].any():  # one tag a piece: of overlapping terms, the first
                    tags[row, term] = begin + 1
                    tags[row, term.start] = begin
        for aspect, expression in labels.links:
            links[row, words.pieces_of(aspect), words.pieces_of(expression)] = True
    return tags, links | links.transpose(0, 2, 1)

"""The SynFue family: its features, loss, decoding and files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.base import Schedule
from aspectra.models.pairs import Found, Labels, PairModel, Term, fitted
from aspectra.models.synfue.config import SynFueConfig
from aspectra.models.synfue.fusion import (
    FIRST_LABEL,
    FIRST_TAG,
    NO_ARC,
    OTHER_LABEL,
    OTHER_TAG,
    SELF_LOOP,
    Sentences,
    SyntaxFusion,
)
from aspectra.models.synfue.scoring import Candidates, PairScorer
from aspectra.models.synfue.spans import (
    ASPECT,
    EXPRESSION,
    KINDS,
    NEITHER,
    SpanEncoder,
    all_spans,
    filter_spans,
    sample_negatives,
    span_max,
)
from aspectra.nn.syntax import Parser
from aspectra.nn.transformer import Transformer
from aspectra.records import Parse, Result
from aspectra.text import Sentence, split_sentences
from aspectra.text.pieces import Pieces, stack
from aspectra.text.sentences import MAX_WORDS


class Tree(NamedTuple):
    pieces: Pieces
    tags: tuple[str, ...]
    heads: tuple[int, ...]
    labels: tuple[str, ...]


class SynFue(PairModel[SynFueConfig, Tree]):
    family = "synfue"
    config_type = SynFueConfig

    def __init__(self, config: SynFueConfig, encoder: Transformer) -> None:
        super().__init__(config)
        self.encoder = encoder
        self.fusion = SyntaxFusion(config, encoder.size)
        self.span_encoder = SpanEncoder(config, self.fusion.size, encoder.size)
        self.span_kinds = nn.Linear(encoder.size, len(KINDS))
        self.pair_scorer = PairScorer(config, encoder.size)
        self._tags = {tag: index for index, tag in enumerate(config.tags, FIRST_TAG)}
        self._labels = {label: index for index, label in enumerate(config.labels, FIRST_LABEL)}

    @classmethod
    def create(cls, config: SynFueConfig, train: Sequence[Result]) -> Self:
        config = fitted(config, train)
        parses = [parse for text in _parsed(config, train) for _, parse in text]
        tags = {tag for parse in parses for tag in parse.tags if config.pos_tags}
        labels = {name for parse in parses for name in parse.relations if config.dependency_labels}
        learned = {"tags": (*sorted(tags),), "labels": (*sorted(labels),)}
        return cls(config.model_copy(update=learned), Transformer.pretrained(config.encoder))

    @classmethod
    def restore(cls, config: SynFueConfig, folder: Path) -> Self:
        return cls(config, Transformer.restore(folder))

    def save_assets(self, folder: Path) -> None:
        self.encoder.save_assets(folder)

    def schedule(self) -> Schedule:
        small = self.encoder.size < 768
        return Schedule(
            epochs=8,
            patience=5,
            batch_size=5,  # links take many updates to learn, and these sets are small
            learning_rate=1e-3 if small else 3e-4,
            encoder_learning_rate=1e-4 if small else 4e-5,
            warmup=0.1,
        )

    def read(self, records: Sequence[Result]) -> list[list[tuple[Sentence, Tree]]]:
        encode = self.encoder.pieces.encode
        return [
            [(s, Tree(encode(s.words), p.tags, p.heads, p.relations)) for s, p in text]
            for text in _parsed(self.config, records)
        ]

    def forward(self, batch: Sequence[Tree]) -> Sentences:
        """The encoder's word vectors, each the maximum over its pieces, and the syntax."""
        pieces = stack([tree.pieces for tree in batch])
        states = self.encoder(self.tensor(pieces.ids), self.tensor(pieces.lengths))
        first, last = pieces.first[:, 1:], pieces.last[:, 1:]
        rows, positions = np.mgrid[: len(first), : first.shape[1]]
        words = span_max(states, self.tensor(np.stack([rows, first, last], 2).reshape(-1, 3)))

        mask = first > 0
        tags = np.full(mask.shape, OTHER_TAG)
        tags[mask] = [self._tags.get(tag, OTHER_TAG) for tree in batch for tag in tree.tags]
        labels = [self._labels.get(name, OTHER_LABEL) for tree in batch for name in tree.labels]
        row, word, head = rows[mask], positions[mask], np.concatenate([t.heads for t in batch])
        head = np.where(head < 0, word, head)  # a root has only its self-loop
        arcs = np.full((*mask.shape, mask.shape[1]), NO_ARC)
        arcs[row, word, head] = arcs[row, head, word] = labels
        arcs[rows, positions, positions] = SELF_LOOP
        syntax = map(self.tensor, (tags, arcs, mask))
        return Sentences(words.view(*mask.shape, -1), states[:, 0], *syntax)

    def loss(self, batch: Sequence[tuple[Tree, Labels]]) -> Tensor:
        config, sentences = self.config, self([tree for tree, _ in batch])
        fused = self.fusion(sentences)
        spans = all_spans(sentences.mask, config.max_span_words)
        gold = self._gold_kinds([labels for _, labels in batch], spans)
        drawn = sample_negatives(gold != NEITHER, spans[:, 0], config.negatives)
        spans, gold = spans[drawn], gold[drawn]
        vectors = self.span_encoder(fused.states, sentences.summary, spans)
        logits = self.span_kinds(vectors)

        kinds = filter_spans(logits, spans, filtering=config.filtering, gold=gold)
        kept = kinds != NEITHER
        pairs = Candidates.of(spans[kept], kinds[kept])
        scores = self.pair_scorer(vectors[kept], fused.relevance, sentences.arcs, pairs)
        links = [(row, *a, row, *e) for row, (_, own) in enumerate(batch) for a, e in own.links]
        found = torch.cat([pairs.terms[pairs.aspect], pairs.terms[pairs.expression]], 1)
        linked = (found[:, None] == self.tensor(links).view(-1, 6)).all(2).any(1)
        drawn = sample_negatives(linked, found[:, 0], config.negatives)
        pair_loss = F.binary_cross_entropy_with_logits(
            scores[drawn], linked[drawn].float(), reduction="sum"
        )
        # Sums, not means: a sentence has some thirty spans for each pair, and the mean over them
        # is drowned by the pairs' gradient in the layers that both share.
        return (F.cross_entropy(logits, gold, reduction="sum") + pair_loss) / len(batch)

    def _gold_kinds(self, labels: Sequence[Labels], spans: Tensor) -> Tensor:
        """A term that is longer than any span is left out."""
        kinds = torch.full_like(spans[:, 0], NEITHER)
        aspects = [(row, *term) for row, own in enumerate(labels) for term in own.aspects]
        expressions = [(row, *term) for row, own in enumerate(labels) for term in own.expressions]
        for kind, terms in (EXPRESSION, expressions), (ASPECT, aspects):
            kinds[(spans[:, None] == self.tensor(terms).view(-1, 3)).all(2).any(1)] = kind
        return kinds

    def decode(self, batch: Sequence[Tree]) -> list[Found]:
        sentences = self(batch)
        fused = self.fusion(sentences)
        spans = all_spans(sentences.mask, self.config.max_span_words)
        vectors = self.span_encoder(fused.states, sentences.summary, spans)
        logits = self.span_kinds(vectors)
        kinds = filter_spans(logits, spans, filtering=self.config.filtering)
        kept = kinds != NEITHER
        pairs = Candidates.of(spans[kept], kinds[kept])
        scores = self.pair_scorer(vectors[kept], fused.relevance, sentences.arcs, pairs)

        sureness = logits[kept].softmax(1).gather(1, kinds[kept, None])[:, 0]
        aspects: list[list[Term]] = [[] for _ in batch]
        expressions: list[list[Term]] = [[] for _ in batch]
        terms = zip(pairs.terms.tolist(), kinds[kept].tolist(), sureness.tolist(), strict=True)
        for (row, first, last), kind, confidence in terms:
            (aspects if kind == ASPECT else expressions)[row].append(((first, last), confidence))
        both = list(zip(aspects, expressions, strict=True))
        grids = scores.sigmoid().cpu().split([len(a) * len(e) for a, e in both])
        return [Found(a, e, g.view(len(a), len(e))) for (a, e), g in zip(both, grids, strict=True)]


def _parsed(config: SynFueConfig, records: Sequence[Result]) -> list[list[tuple[Sentence, Parse]]]:
    """Each record's sentences with their parses."""

    def takes_own(record: Result) -> bool:
        return bool(config.own_parses and record.parse and len(record.parse.words) <= MAX_WORDS)

    records = [record if takes_own(record) else replace(record, parse=None) for record in records]
    texts = []
    for record, parses in zip(records, Parser(config.parser).parse(records), strict=True):
        sentences = [_sentence(record.parse)] if record.parse else split_sentences(record.text)
        texts.append(list(zip(sentences, parses, strict=True)))
    return texts


def _sentence(parse: Parse) -> Sentence:
    words = parse.words
    texts, starts, ends = [w.text for w in words], [w.start for w in words], [w.end for w in words]
    return Sentence(texts, starts, ends, range(len(words)))

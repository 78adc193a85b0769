"""The gated convolutional network, for aspect terms (ATSA) and aspect categories (ACSA)."""

import re
from collections.abc import Sequence
from typing import Literal, Self

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from aspectra.models.base import Schedule
from aspectra.models.gcae.layers import Convolution, Gate, GatedConvolution, max_pool
from aspectra.models.polarity import PolarityConfig, PolarityModel, Reading, Vocabulary
from aspectra.models.polarity.questions import category_of, category_readings, term_readings
from aspectra.nn.encoders import Encoded, Encoder, StaticEncoder, padded
from aspectra.nn.vectors import folded
from aspectra.records import Opinion, Result


class GCAEConfig(PolarityConfig):
    form: Literal["auto", "term", "category"] = "auto"
    """`auto` takes terms, unless most of the training data has only categories."""
    categories: tuple[str, ...] = ()
    """In lower case. They come from the training data."""
    gate: Gate = "gtru"
    """With `none`, the model is the plain CNN baseline, which never sees the aspect."""
    aspect_blind: bool = False
    """The gated baseline that the paper calls GCN."""
    widths: tuple[PositiveInt, ...] = Field(default=(3, 4, 5), min_length=1)
    filters: PositiveInt = 100
    dropout: float = 0.2
    """For terms only."""


class GCAE(PolarityModel[GCAEConfig]):
    family = "gcae"
    config_type = GCAEConfig
    aspects_per_example = 16  # a sentence is convolved once for all of them

    def __init__(self, config: GCAEConfig, encoder: Encoder, vocabulary: Vocabulary) -> None:
        if isinstance(encoder, StaticEncoder):
            encoder = StaticEncoder(encoder.table, tuned=vocabulary["words"])
        super().__init__(config, encoder, vocabulary)
        size, filters = encoder.size, config.filters
        self.blind = config.aspect_blind or config.gate == "none"
        if not self.blind and config.form == "category":
            self.categories = nn.Embedding(len(config.categories), size)
            self.steer = nn.Linear(size, filters)
        elif not self.blind:
            if isinstance(encoder, StaticEncoder):
                self.term_encoder = StaticEncoder(encoder.table, tuned=vocabulary["terms"])
            self.term_convolution = Convolution(size, filters, 3)
            self.steer = nn.Linear(filters, filters)
        self.convolutions = nn.ModuleList(
            GatedConvolution(size, filters, width, config.gate) for width in config.widths
        )
        self.dropout = nn.Dropout(config.dropout if config.form == "term" else 0)
        self.output = nn.Linear(filters * len(config.widths), len(config.polarities))

    def forward(self, batch: Sequence[Reading]) -> Tensor:
        text: Encoded = self.encoder([reading.words for reading in batch])
        widest = max(self.config.widths)  # a shorter sentence is padded to one window
        ids = F.pad(text.ids, (0, max(widest - text.ids.shape[1], 0)))
        lengths = (ids > 0).sum(1).clamp(min=widest)
        owners = self.tensor([row for row, each in enumerate(batch) for _ in each.questions])
        aspect = None if self.blind else self.steer(self._aspects(batch, text, owners))
        pooled = [layer(text.rows, ids, lengths, owners, aspect) for layer in self.convolutions]
        logits: Tensor = self.output(self.dropout(torch.cat(pooled, 1)))
        return logits

    def _aspects(self, batch: Sequence[Reading], text: Encoded, owners: Tensor) -> Tensor:
        """The vector v of each aspect."""
        asked = [(reading, question) for reading in batch for question in reading.questions]
        if self.config.form == "category":
            rows = [self.config.categories.index(category_of(q.opinion)) for _, q in asked]
            return F.embedding(self.tensor(rows), self.categories.weight)
        if isinstance(self.encoder, StaticEncoder):
            terms = self.term_encoder([reading.term(question) for reading, question in asked])
        else:  # the term's words as the encoder read them in their sentence
            at = padded([range(q.span[0] + 1, q.span[1] + 2) for _, q in asked], self.device)
            terms = Encoded(text.rows, F.pad(text.ids, (1, 0))[owners[:, None], at])
        states = self.term_convolution(terms.rows, F.pad(terms.ids, (1, 1))).relu()
        return max_pool(states, terms.ids == 0)

    @classmethod
    def create(cls, config: GCAEConfig, train: Sequence[Result]) -> Self:
        opinions = [o for record in train for o in record.opinions if o.polarity]
        terms = sum(o.aspect is not None for o in opinions)
        categories = [category_of(o) for o in opinions if o.category]
        form = config.form
        if form == "auto":
            form = "term" if 2 * terms >= len(categories) else "category"
        conflict = ["conflict"] if any(o.polarity == "conflict" for o in opinions) else []
        learned = {
            "form": form,
            "categories": tuple(sorted(set(categories))) if form == "category" else (),
        }
        if "polarities" not in config.model_fields_set:
            learned["polarities"] = (*config.polarities, *conflict)
        return super().create(config.model_copy(update=learned), train)

    @classmethod
    def read(cls, config: GCAEConfig, records: Sequence[Result]) -> list[Reading]:
        if config.form == "category":
            return category_readings(records, config.categories)
        return term_readings(records)

    @classmethod
    def collect(cls, train: Sequence[Reading]) -> Vocabulary:
        terms = (reading.term(question) for reading in train for question in reading.questions)
        return {
            "words": sorted({folded(word) for reading in train for word in reading.words}),
            "terms": sorted({folded(word) for term in terms for word in term}),
        }

    def prepare(self, train: Sequence[Reading]) -> None:
        """A category starts as the mean vector of the words of its name."""
        for row, name in enumerate(() if self.blind else self.config.categories):
            if (start := self.encoder.vectors(re.findall(r"[^\W_]+", name) or [name])).any():
                self.categories.weight[row] = start.mean(0)

    def covers(self, opinion: Opinion) -> bool:
        if self.config.form == "term":
            return super().covers(opinion)
        known = category_of(opinion) in self.config.categories
        return known and opinion.polarity in self.config.polarities

    def static_schedule(self) -> Schedule:
        return Schedule(
            epochs=30,
            patience=5,
            batch_size=20,  # sentences, which hold about the paper's 32 aspects
            optimizer="adagrad",
            learning_rate=0.01,
            weight_decay=0,
            warmup=None,
            clip=None,
        )

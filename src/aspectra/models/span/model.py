"""The span family: its loss, thresholds and files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from aspectra.errors import AspectraError
from aspectra.metrics import best_threshold
from aspectra.models.base import Model, Schedule
from aspectra.models.span.examples import UNKNOWN, SpanExample, make_examples
from aspectra.models.span.network import Pairs, SpanNetwork, probabilities
from aspectra.nn.quantised import read_weights
from aspectra.nn.transformer import Transformer
from aspectra.records import Result
from aspectra.runtime.decoding import Scores
from aspectra.runtime.folder import GRAPH, reading
from aspectra.runtime.span import DEFAULT_CONVENTION, SpanConfig, SpanPredictor
from aspectra.text.pieces import Indices, PieceBatch, stack


class SpanModel(Model[SpanConfig, SpanExample]):
    family = "span"
    config_type = SpanConfig
    task = "triplet"

    def __init__(self, config: SpanConfig, encoder: Transformer) -> None:
        super().__init__(config)
        self.network = SpanNetwork(config, encoder)
        self.pieces = encoder.pieces

    @classmethod
    def create(cls, config: SpanConfig, train: Sequence[Result]) -> Self:
        if not any(record.opinions for record in train):
            raise AspectraError("The training data has no opinions. Label some texts first.")
        names = dict.fromkeys(record.convention or DEFAULT_CONVENTION for record in train)
        categories = {o.category for record in train for o in record.opinions if o.category}
        learned = {"conventions": dict.fromkeys(names, 0.5), "categories": (*sorted(categories),)}
        return cls(config.model_copy(update=learned), Transformer.pretrained(config.encoder))

    @classmethod
    def restore(cls, config: SpanConfig, folder: Path) -> Self:
        return cls(config, Transformer.restore(folder))

    def specialised(self, config: SpanConfig, categories: Collection[str]) -> Self:
        """This model to fine-tune, with its default convention alone and these categories added.

        The other conventions go, since nothing would keep them true. So does the tuned threshold:
        labels that cut spans otherwise lower every confidence, and it would drop right opinions.
        """
        default = next(iter(config.conventions))
        names = dict.fromkeys([*config.categories, *sorted(categories)])
        changes = {"conventions": {default: 0.5}, "categories": (*names,)}
        model = type(self)(config.model_copy(update=changes), self.network.encoder)
        with torch.no_grad():
            for new, old in zip(model.parameters(), self.parameters(), strict=True):
                if new is not old:  # the encoder is shared
                    new[: len(old)] = old[: len(new)]
        return model

    def save_assets(self, folder: Path) -> None:
        self.network.encoder.save_assets(folder)

    def load_weights(self, folder: Path) -> None:
        """An exported folder has its weights only in the graph, so one copy serves both uses."""
        if not (folder / GRAPH).exists():
            return super().load_weights(folder)
        with reading(folder / GRAPH) as path:
            read_weights(self.network, path)

    def schedule(self) -> Schedule:
        small = self.network.encoder.size < 768
        return Schedule(epochs=12, encoder_learning_rate=1e-4 if small else 3e-5)

    def examples(self, records: Sequence[Result]) -> list[SpanExample]:
        return list(make_examples(records, self.config, self.pieces))

    def length(self, example: SpanExample) -> int:
        return len(example.pieces.ids)

    def loss(self, batch: Sequence[SpanExample]) -> Tensor:
        pieces = stack([example.pieces for example in batch])
        widths = self.config.max_span_words
        gold = np.zeros((len(batch), 2, pieces.first.shape[1] * widths), bool)
        covered = np.zeros((len(batch), 2, 1), np.float32)
        for row, example in enumerate(batch):
            for role, spans in enumerate((example.aspects, example.expressions)):
                covered[row, role] = spans is not None
                gold[row, role, [a * widths + b - a for a, b in spans or ()]] = True
        rows = [(row, *span, y) for row, example in enumerate(batch) for span, y in example.given]
        given = self.tensor(np.array(rows, np.int64).reshape(-1, 4))
        forced = self.tensor(gold)
        logits = self.network(
            *map(self.tensor, (pieces.ids, pieces.first, pieces.last)),
            self.tensor([example.convention for example in batch]),
            given[:, :3],
            self.tensor(pieces.lengths),
            forced,
        )
        total = (
            F.binary_cross_entropy_with_logits(
                logits.spans, forced.float(), self.tensor(covered), reduction="sum"
            )
            + self._pair_loss(logits.pairs, batch)
            + F.cross_entropy(logits.given, given[:, 3], reduction="sum")
        )
        return total / len(batch)

    def _pair_loss(self, pairs: Pairs, batch: Sequence[SpanExample]) -> Tensor:
        rows = [
            (row, *aspect, *expression, polarity, category)
            for row, example in enumerate(batch)
            for aspect, expression, polarity, category in example.pairs or ()
        ]
        gold = self.tensor(np.array(rows, np.int64).reshape(-1, 7))
        found, wanted = pairs.bounds[:, None], gold[None, :, :5]  # [pairs, gold, 5] together
        exact = (found == wanted).all(2)
        covered = self.tensor([example.pairs is not None for example in batch])[pairs.bounds[:, 0]]
        loss = F.binary_cross_entropy_with_logits(
            pairs.link, exact.any(1).float(), covered.float(), reduction="sum"
        )
        # The decoder pools near misses with the exact pair, so they share its classes' loss.
        firsts, lasts = [0, 1, 3], [0, 2, 4]
        near = (found[..., firsts] <= wanted[..., lasts]) & (
            wanted[..., firsts] <= found[..., lasts]
        )
        weights = near.all(2) * pairs.link.detach().sigmoid()[:, None] + exact
        pair, label = weights.nonzero().unbind(1)
        share = (weights / weights.sum(0))[pair, label]
        for logits, classes in (pairs.polarity, gold[label, 5]), (pairs.category, gold[label, 6]):
            each = F.cross_entropy(logits[pair], classes, ignore_index=UNKNOWN, reduction="none")
            loss = loss + (each * share).sum()
        return loss

    def predictor(self) -> SpanPredictor:
        return SpanPredictor(self.config, self.pieces, self._score)

    def lenient_predictor(self) -> SpanPredictor:
        """Gives doubtful opinions too."""
        low = {"conventions": dict.fromkeys(self.config.conventions, 0.1)}
        return SpanPredictor(self.config.model_copy(update=low), self.pieces, self._score)

    @torch.inference_mode()
    def _score(self, batch: PieceBatch, conventions: Indices, given: Indices) -> Scores:
        inputs = batch.ids, batch.first, batch.last, conventions, given
        outputs = probabilities(self.network(*map(self.tensor, inputs)))
        return Scores(*(output.cpu().numpy() for output in outputs))

    def tune(self, dev: Sequence[Result]) -> None:
        """Set each convention's threshold to the one with the best triplet F1."""
        thresholds = dict(self.config.conventions)
        predictor = self.lenient_predictor()
        default = next(iter(thresholds))
        for name, current in thresholds.items():
            own = [replace(r, convention=name) for r in dev if (r.convention or default) == name]
            thresholds[name] = best_threshold(own, predictor.extract(own), current)
        self.config = self.config.model_copy(update={"conventions": thresholds})

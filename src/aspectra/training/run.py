"""From labels to a model folder: check, train, export, score."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from aspectra.analyzer import load
from aspectra.corpora.check import SHOWN
from aspectra.errors import AspectraError
from aspectra.evaluation import evaluate
from aspectra.files import replacing
from aspectra.metrics import MIN_TUNING_OPINIONS, Scores
from aspectra.models.base import Model, Schedule, torch_device
from aspectra.models.span import SpanModel
from aspectra.records import Result
from aspectra.runtime.folder import read_manifest
from aspectra.text import split_sentences
from aspectra.text.language import detect
from aspectra.training import finetuning
from aspectra.training.data import Parts
from aspectra.training.export import check_exportable, export
from aspectra.training.limits import beyond
from aspectra.training.loop import Draw, fit
from aspectra.training.output import Outcome, check_output, write_card
from aspectra.training.start import Choices
from aspectra.training.theme_table import add_theme_table

MIN_DEV_OPINIONS = 30
"""Scores on fewer come with a warning."""


class Training:
    """A run whose labels have been checked against the model that it starts from."""

    def __init__(self, parts: Parts, choices: Choices, language: str | None, quiet: bool) -> None:
        if language is not None and not re.fullmatch("[a-z]{2,3}", language):
            raise AspectraError(f"{language!r} is not a language code, such as en, es or zh.")
        self.parts, self.choices, self.quiet = parts, choices, quiet
        self.say: Callable[[str], None] = lambda line: None if quiet else print(line, flush=True)
        self.language = language or detect(record.text for record in parts.labels.records)
        self.start = choices.start(parts.train, self.language, self.say)
        self.train, self.dev = parts.train, parts.dev
        if self.start.base:  # the user's labels become the default convention, whatever their own
            self.train, self.dev = (
                [replace(record, convention=None) for record in records]
                for records in (parts.train, parts.dev)
            )
        if isinstance(self.start.model, SpanModel):
            finetuning.require_spans(self.train, polarities=not self.start.base)
        self.limits = list(beyond(self.start.model, parts.labels.records))

    def report(self, shown: int | None = SHOWN) -> None:
        for line in self.parts.report(self.limits, shown):
            self.say(line)

    def run(self, folder: Path, device: str) -> Outcome:
        model, base = self.start.model.to(torch_device(device)), self.start.base
        if isinstance(model, SpanModel) and "encoder" in self.choices.settings:
            check_exportable(model)
        self.say(
            f"Training on {len(self.train):,} texts, from {self.start.description}; "
            f"{len(self.dev):,} are held out to score it."
        )
        before = self._scores(base) if base else {}
        epochs, schedule = self._epochs(model)
        n_opinions = sum(len(record.opinions) for record in self.dev)
        # Little dev data would choose an epoch by chance, so then the last one stays.
        dev = self.dev if n_opinions >= MIN_TUNING_OPINIONS else []
        checkpoint = folder.with_name(f".{folder.name}.checkpoint")
        progress = fit(model, epochs, dev, schedule, checkpoint=checkpoint, quiet=self.quiet)
        if not math.isfinite(progress.history[progress.best_epoch]["loss"]):
            checkpoint.unlink()
            raise AspectraError("Training diverged. Try again with a lower learning_rate.")
        with replacing(folder) as draft:
            after = self._write(model, draft)
            outcome = Outcome(
                folder,
                model.family,
                self.language,
                self.start.description,
                len(self.train),
                len(self.dev),
                before,
                after,
                [*self.parts.labels.notes, *self.limits],
            )
            details = {"schedule": schedule.model_dump(), "epochs": progress.history}
            write_card(draft, outcome, self.parts.credit, details)
            check_output(folder)  # something may have been put there meanwhile
        checkpoint.unlink(missing_ok=True)
        self._conclude(outcome, n_opinions >= MIN_DEV_OPINIONS)
        return outcome

    def _epochs(self, model: Model[Any, Any]) -> tuple[Sequence[Result] | Draw, Schedule]:
        train, base = self.train, self.start.base
        size = sum(len(split_sentences(record.text)) for record in train)
        if not isinstance(model, SpanModel):
            return train, self.choices.schedule(self.start, size)
        if base is None:
            return finetuning.as_implicit(train), self.choices.schedule(self.start, size)
        partial = list(filter(finetuning.is_partial, train))
        guesses = model.eval().lenient_predictor().extract(partial)
        train = [record for record in train if not finetuning.is_partial(record)]
        train += finetuning.completed(partial, guesses)
        if self.language != "en" or read_manifest(base).language != "en":
            return train, self.choices.schedule(self.start, size)
        seed = self.choices.schedule(self.start, size).seed
        draw, added = finetuning.with_rehearsal(train, self.dev, size, seed)
        return draw, self.choices.schedule(self.start, size + added)

    def _write(self, model: Model[Any, Any], draft: Path) -> dict[str, Scores]:
        """Write the model, and score it as it will be served."""
        texts = [record.text for record in self.parts.labels.records]
        if not isinstance(model, SpanModel):
            model.save(draft, self.language)
            add_theme_table(draft, self.language, texts)
            return evaluate(model.predictor(), self.dev) if self.dev else {}
        if self.start.base:
            finetuning.round_at_random(model.network.encoder)
        # A few rows alone would fix the int8 ranges too narrowly for other text.
        known = finetuning.rehearsal() if self.start.base and self.language == "en" else []
        export(model, draft, [*self.train, *known[:200]], self.language)
        add_theme_table(draft, self.language, texts)
        return self._scores(draft)

    def _scores(self, folder: Path) -> dict[str, Scores]:
        return evaluate(load(folder).predictor, self.dev) if self.dev else {}

    def _conclude(self, outcome: Outcome, enough: bool) -> None:
        if outcome.after:
            self.say("\n".join(["", *outcome.comparison(), ""]))
        if not enough:
            self.say("The dev data is too small for its scores to mean much. Label more texts.")
        if outcome.lower:
            self.say(
                f"The new model scores lower than {outcome.start} ({', '.join(outcome.lower)}). "
                "Keep the old one, or check that the labels are consistent and add more."
            )
        self.say(f"Wrote {outcome.folder}.")

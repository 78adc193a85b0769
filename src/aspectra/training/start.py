"""The model that a run starts from, and its schedule, given what the user chose."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from pydantic import ValidationError

from aspectra import models
from aspectra.errors import AspectraError, did_you_mean
from aspectra.models.base import Model, Schedule
from aspectra.models.span import SpanModel
from aspectra.records import Result
from aspectra.runtime.folder import BUNDLED, Settings, read_manifest

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FULL_RATE_EXAMPLES = 1200
MIN_STEPS = 150
"""A small set gets more epochs, up to `MAX_EPOCHS`, so as to take this many steps."""
MAX_EPOCHS = 100


def _fine_tuning(model: Model[Any, Any], n_examples: int) -> Schedule:
    """The fewer the labels, the lower the rates: few can teach little, yet undo much."""
    share = min(max((n_examples / FULL_RATE_EXAMPLES) ** 1.5, 0.125), 1.0)
    heads = 1.0 if model.config.categories else max(share, 0.3)  # a new head starts from nothing
    return Schedule(
        epochs=8, learning_rate=1e-3 * heads, encoder_learning_rate=8e-5 * share, warmup=0.1
    )


@dataclass(frozen=True)
class Start:
    model: Model[Any, Any]
    base: Path | None
    """The folder of the trained model that is fine-tuned, if the run has one."""
    description: str


@dataclass(frozen=True)
class Choices:
    family: str
    base: Path | None
    settings: Mapping[str, object]
    """Fields of the family's configuration, `encoder` among them, and of the schedule."""

    def __post_init__(self) -> None:
        fields = [*self._type.config_type.model_fields, *Schedule.model_fields]
        for key, value in self.settings.items():
            if key not in fields:
                raise AspectraError(
                    f"The {self.family} family has no setting {key!r}. It has: {', '.join(fields)}."
                    + did_you_mean(key, fields)
                )
            if key in ("categories", "conventions"):
                raise AspectraError(f"The {key} come from the labels, and cannot be set.")
            low = int(key.endswith(("_size", "_words")))
            high = 1 if key.endswith(("dropout", "warmup")) else math.inf
            if isinstance(value, int | float) and not low <= value < high:
                below = f" and below {high}" if high == 1 else ""
                raise AspectraError(f"{key} cannot be {value}. It must be {low} or more{below}.")
        self._applied(Schedule())
        self._applied(self._type.config_type())
        if self.base and (self.family, read_manifest(self.base).family) != ("span", "span"):
            raise AspectraError("Only a span model can be fine-tuned. Drop --base, or --family.")

    @property
    def _type(self) -> type[Model[Any, Any]]:
        return models.family(self.family)

    def start(self, train: Sequence[Result], language: str, say: Callable[[str], None]) -> Start:
        torch.manual_seed(self._applied(Schedule()).seed)
        chosen = "encoder" in self.settings
        if self.base or (self.family == "span" and language == "en" and not chosen):
            return self._fine_tune(self.base or BUNDLED, train)
        config: Any = self._applied(self._type.config_type())
        if language != "en" and hasattr(config, "parser") and "parser" not in self.settings:
            raise AspectraError(
                f"The labels are in {language!r}, and the parser of {self.family} reads English. "
                "Name a spaCy pipeline with --set parser=NAME, or train the span family."
            )
        if language != "en" and not chosen:
            say(f"The labels are in {language!r}, not English, so a multilingual encoder is used.")
            config = config.model_copy(update={"encoder": MULTILINGUAL})
        name = Path(config.encoder).name if Path(config.encoder).exists() else config.encoder
        return Start(self._type.create(config, train), None, f"the encoder {name}")

    def _fine_tune(self, folder: Path, train: Sequence[Result]) -> Start:
        if fixed := sorted(self.settings.keys() - {"dropout", *Schedule.model_fields}):
            raise AspectraError(
                f"The model that is fine-tuned fixes {fixed[0]}. To set it, train a new model: "
                "give --encoder, and no --base."
            )
        base = SpanModel.load(folder, read_manifest(folder))
        categories = {o.category for record in train for o in record.opinions if o.category}
        model = base.specialised(self._applied(base.config), categories)
        name = "the bundled model" if folder == BUNDLED else f"the model {folder.resolve().name}"
        return Start(model, folder, name)

    def schedule(self, start: Start, n_examples: int) -> Schedule:
        """For epochs of so many examples."""
        model = start.model
        schedule = self._applied(
            _fine_tuning(model, n_examples) if start.base else model.schedule()
        )
        steps = math.ceil(max(n_examples, 1) / schedule.batch_size)
        enough = min(math.ceil(MIN_STEPS / steps), MAX_EPOCHS)
        if enough > schedule.epochs and "epochs" not in self.settings:
            return self._applied(schedule.model_copy(update={"epochs": enough, "patience": None}))
        return schedule

    def _applied[S: Settings](self, defaults: S) -> S:
        """The settings of one kind over their defaults."""
        kind = type(defaults)
        own = {key: value for key, value in self.settings.items() if key in kind.model_fields}
        try:
            return kind.model_validate(defaults.model_dump(exclude_unset=True) | own)
        except ValidationError as error:
            fault = error.errors()[0]
            key = str(fault["loc"][0]) if fault["loc"] else ""
            what = f"{key} cannot be {own[key]!r}" if key in own else "The settings do not agree"
            raise AspectraError(f"{what}: {fault['msg'].lower()}.") from None

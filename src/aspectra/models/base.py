"""What the training loop and the Analyzer ask of a family."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import torch
from pydantic import Field
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from aspectra.errors import AspectraError
from aspectra.nn.transformer import Transformer
from aspectra.records import Result
from aspectra.runtime.folder import CONFIG, WEIGHTS, Manifest, Settings, reading
from aspectra.runtime.tasks import Predictor


class Schedule(Settings):
    """How a model is trained. Each family has its own defaults."""

    epochs: int = Field(default=10, ge=1)
    batch_size: int = Field(default=16, ge=1)
    optimizer: Literal["adamw", "adam", "adamax", "adagrad"] = "adamw"
    learning_rate: float = 1e-3
    encoder_learning_rate: float = 3e-5
    """For the weights of a pretrained transformer."""
    weight_decay: float = 0.01
    warmup: float | None = 0.06
    """The share of the run over which the rate rises, before it falls to 0. None keeps it level."""
    clip: float | None = 1.0
    averaging: float | None = Field(default=None, gt=0)
    """Score and keep a moving average of the weights, over about this many epochs. At a level
    rate the weights never settle, and their average does better than any one step's."""
    patience: int | None = None
    """Stop after this many epochs without a better dev score."""
    seed: int = 1


class Model[Config: Settings, Example](nn.Module, ABC):
    """A family's network, with the features that it reads and the files that it keeps."""

    family: ClassVar[str]
    config_type: ClassVar[type[Settings]]
    task: ClassVar[Literal["triplet", "pair", "polarity"]]
    """The score that chooses the epoch."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config

    @classmethod
    @abstractmethod
    def create(cls, config: Config, train: Sequence[Result]) -> Self:
        """An untrained model, with pretrained parts and any vocabulary of the training data."""

    @classmethod
    @abstractmethod
    def restore(cls, config: Config, folder: Path) -> Self:
        """The model that `save_assets` described, before its weights are loaded."""

    @abstractmethod
    def save_assets(self, folder: Path) -> None:
        """Write everything but the configuration and the weights."""

    @abstractmethod
    def schedule(self) -> Schedule:
        """The default way to train this configuration."""

    @abstractmethod
    def examples(self, records: Sequence[Result]) -> list[Example]:
        """Labelled records as features. This runs once, not once an epoch."""

    @abstractmethod
    def length(self, example: Example) -> int:
        """Examples of like length are batched together."""

    @abstractmethod
    def loss(self, batch: Sequence[Example]) -> Tensor: ...

    @abstractmethod
    def predictor(self) -> Predictor:
        """Answers from the weights as they stand. The caller puts the model in eval mode."""

    def tune(self, dev: Sequence[Result]) -> None:
        """Choose any thresholds on dev data, once training has ended."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def encoder_parameters(self) -> set[nn.Parameter]:
        """The pretrained weights, which learn at the lower rate."""
        encoders = [module for module in self.modules() if isinstance(module, Transformer)]
        return {parameter for encoder in encoders for parameter in encoder.parameters()}

    def describe(self, folder: Path, language: str = "en") -> None:
        """Write all of a model folder but the weights."""
        folder.mkdir(parents=True, exist_ok=True)
        settings = self.config.model_dump(mode="json")
        Manifest(family=self.family, language=language, settings=settings).write(folder)
        self.save_assets(folder)

    def save(self, folder: Path, language: str = "en") -> None:
        self.describe(folder, language)
        save_model(self, str(folder / WEIGHTS))
        shutil.copymode(folder / CONFIG, folder / WEIGHTS)  # safetensors lets only the owner read

    @classmethod
    def load(cls, folder: Path, manifest: Manifest) -> Self:
        with reading(folder / CONFIG):
            config: Any = cls.config_type.model_validate(manifest.settings)
        model = cls.restore(config, folder)
        model.load_weights(folder)
        return model.eval()

    def load_weights(self, folder: Path) -> None:
        with reading(folder / WEIGHTS) as path:
            load_model(self, path)


def torch_device(name: str) -> torch.device:
    """The device called cpu, cuda or auto, which is CUDA where there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise AspectraError(
            "PyTorch finds no CUDA device. Install a CUDA build of it, or use the device 'cpu'."
        )
    return torch.device(name)

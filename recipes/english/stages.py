"""Training, in stages that each go on from the one before and can be stopped and continued."""

from dataclasses import dataclass
from pathlib import Path

import torch

from aspectra.files import replacing
from aspectra.models.base import Schedule, torch_device
from aspectra.models.span import SpanModel
from aspectra.runtime.folder import read_manifest
from aspectra.runtime.span import SpanConfig
from aspectra.training.loop import fit
from recipes.english.pool import MORE_ASTE, Pool


@dataclass(frozen=True)
class Stage:
    name: str
    epochs: int
    rate: float
    passes: tuple[float, ...]
    """How many times an epoch sees the records of each of `CONVENTIONS`."""

    @property
    def shares(self) -> dict[str, float]:
        return dict(zip(CONVENTIONS, self.passes, strict=True))


CONVENTIONS = ("aspectra", "aste", "dmaste", "memd", "semeval", "mams", MORE_ASTE)
STAGES = [
    Stage("first", 1, 1.5e-4, (1, 2, 0.4, 0.25, 0.4, 0.3, 0)),
    Stage("second", 2, 1.5e-4, (1, 2, 0.25, 0.15, 0.4, 0.3, 0)),
    Stage("third", 1, 1.3e-4, (1, 3, 0.3, 0.15, 0.5, 0.4, 0)),
    Stage("fourth", 1, 1.2e-4, (1, 3, 0.2, 0.1, 0.5, 0.4, 0)),
    Stage("fifth", 1, 7e-5, (0.3, 1, 0.05, 0.02, 0.1, 0.05, 2)),
]


def train(pool: Pool, work: Path, device: str) -> SpanModel:
    """The float model of the last stage. Stages that `work` already holds are not run again."""
    torch.manual_seed(1)
    model = None
    for stage in STAGES:
        folder = work / stage.name
        if not folder.exists():
            model = model or SpanModel.create(SpanConfig(), pool.draw(stage.shares, "start"))
            _run(model.to(torch_device(device)), stage, pool, work)
            with replacing(folder) as draft:
                model.save(draft)
        model = SpanModel.load(folder, read_manifest(folder))
    assert model is not None
    return model


def _run(model: SpanModel, stage: Stage, pool: Pool, work: Path) -> None:
    schedule = Schedule(
        epochs=stage.epochs,
        batch_size=32,
        encoder_learning_rate=stage.rate,
        learning_rate=6 * stage.rate,
    )
    fit(
        model,
        lambda epoch: pool.draw(stage.shares, f"{stage.name}/{epoch}"),
        pool.dev,
        schedule,
        checkpoint=work / f"{stage.name}.safetensors",
    )

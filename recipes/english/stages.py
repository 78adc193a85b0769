"""Training, in stages that each go on from the one before and can be stopped and continued."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from aspectra.files import replacing
from aspectra.models.base import Schedule, torch_device
from aspectra.models.span import SpanModel
from aspectra.records import Result
from aspectra.runtime.folder import read_manifest
from aspectra.runtime.session import open_span_model
from aspectra.runtime.span import SpanConfig, SpanPredictor
from aspectra.training.export import export
from aspectra.training.loop import fit
from recipes.english import exercises, lessons
from recipes.english.pool import CONTRASTS, MORE_ASTE, Pool
from recipes.english.student import Student

LESSONS, LESSON_FILES = "lessons", 24
SOURCES = ("aspectra", "aste", "dmaste", "memd", "semeval", "mams", MORE_ASTE, CONTRASTS)


@dataclass(frozen=True)
class Stage:
    name: str
    epochs: int
    rate: float
    passes: tuple[float, ...]
    """How many times an epoch sees the records of each of `SOURCES`."""
    batch_size: int = 32
    done: float = 0
    """Epochs like these that came before, whose records should not come up again first."""
    lessons: int = 0
    """Files of the teacher's lessons that an epoch sees, beside the labels."""

    def draw(self, pool: Pool, work: Path, epoch: int) -> list[Result]:
        passes = dict(zip(SOURCES, self.passes, strict=False))
        records = pool.draw(passes, self.done + epoch, f"{self.name}/{epoch}")
        for number in range(epoch * self.lessons, (epoch + 1) * self.lessons):
            records += lessons.read(work / LESSONS, number % LESSON_FILES)
        return records

    @property
    def schedule(self) -> Schedule:
        return Schedule(
            epochs=self.epochs,
            batch_size=self.batch_size,
            encoder_learning_rate=self.rate,
            learning_rate=min(20 * self.rate, 9e-4),
        )


TEACHER = SpanConfig(encoder="FacebookAI/roberta-base")
TEACHER_STAGES = [
    Stage("teacher-1", 1, 5e-5, (0.4, 2, 0.08, 0.06, 0.6, 0.5, 0.3, 0.15), batch_size=20),
    Stage("teacher-2", 1, 3.5e-5, (0.58, 2, 0.08, 0.06, 0.8, 0.7, 0.6, 0.3), 24, done=0.7),
]
STUDENT = SpanConfig()
STUDENT_STAGES = [
    Stage("first", 1, 1.5e-4, (1, 2, 0.4, 0.25, 0.4, 0.3)),
    Stage("second", 2, 1.5e-4, (1, 2, 0.25, 0.15, 0.4, 0.3)),
    Stage("third", 1, 1.3e-4, (1, 3, 0.3, 0.15, 0.5, 0.4)),
    Stage("fourth", 1, 1.2e-4, (1, 3, 0.2, 0.1, 0.5, 0.4)),
    Stage("fifth", 1, 7e-5, (0.3, 1, 0.05, 0.02, 0.1, 0.05, 2)),
    Stage("sixth", 2, 1.3e-4, (0.7, 1.5, 0.12, 0.05, 0.4, 0.4, 0.7, 0.35)),
    Stage("distilled", 6, 2e-4, (0.15, 1, 0.03, 0.01, 0.3, 0.35, 0.15, 0.08), 64, lessons=8),
]


def train(
    config: SpanConfig, stages: Sequence[Stage], pool: Pool, work: Path, device: str
) -> SpanModel:
    """The float model of the last stage. Stages that `work` already holds are not run again."""
    torch.manual_seed(1)
    model = None
    for stage in stages:
        folder = work / stage.name
        if not folder.exists():
            model = model or Student.create(config, stage.draw(pool, work, 0))
            fit(
                model.to(torch_device(device)),
                partial(stage.draw, pool, work),
                pool.dev,
                stage.schedule,
                checkpoint=work / f"{stage.name}.safetensors",
            )
            with replacing(folder) as draft:
                model.save(draft)
        model = Student.load(folder, read_manifest(folder))
    assert model is not None
    return model


def prepare_lessons(pool: Pool, reviews: Path, work: Path, device: str) -> None:
    """Have the teacher answer the exercises, with the student that learned from labels alone.

    They err in different places, so on dev data their mean beats both.
    """

    def trained(config: SpanConfig, stages: Sequence[Stage]) -> SpanPredictor:
        folder = work / f"{stages[-1].name}-int8"  # twice as fast as float
        if not folder.exists():
            with replacing(folder) as draft:
                export(train(config, stages, pool, work, device), draft, pool.records)
        return open_span_model(folder, read_manifest(folder))

    from_labels = [stage for stage in STUDENT_STAGES if not stage.lessons]
    teachers = trained(TEACHER, TEACHER_STAGES), trained(STUDENT, from_labels)
    asked = exercises.draw(pool, reviews, LESSON_FILES * lessons.PER_FILE)
    lessons.write(teachers, asked, work / LESSONS)

"""Training, in stages that can be stopped and continued: two teachers, their lessons, a student."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import torch

from aspectra.files import replacing
from aspectra.models.base import Schedule, torch_device
from aspectra.models.span import SpanModel
from aspectra.records import Result
from aspectra.runtime.folder import read_manifest
from aspectra.runtime.span import SpanConfig
from aspectra.training.loop import fit
from recipes.english import exercises, lessons
from recipes.english.pool import CONTRASTS, MORE_ASTE, Pool
from recipes.english.slim import slim
from recipes.english.student import Student

LESSONS, LESSON_FILES = "lessons", 32
SOURCES = ("aspectra", "aste", "dmaste", "memd", "semeval", "mams", MORE_ASTE, CONTRASTS)


@dataclass(frozen=True)
class Stage:
    name: str
    encoder: str
    epochs: int
    batch_size: int
    rate: float
    passes: tuple[float, ...]
    """How many times an epoch sees the records of each of `SOURCES`."""
    lessons: int = 0
    """Files of the teachers' lessons that an epoch sees, beside the labels."""
    seed: int = 1
    layers: int | None = None
    feed_forward: int | None = None

    def draw(self, pool: Pool, work: Path, epoch: int) -> list[Result]:
        passes = dict(zip(SOURCES, self.passes, strict=True))
        records = pool.draw(passes, epoch, f"{self.seed}/{epoch}")
        for number in range(epoch * self.lessons, (epoch + 1) * self.lessons):
            records += lessons.read(work / LESSONS, number % LESSON_FILES)
        return records

    @property
    def schedule(self) -> Schedule:
        return Schedule(
            epochs=self.epochs,
            batch_size=self.batch_size,
            encoder_learning_rate=self.rate,
            learning_rate=min(25 * self.rate, 1e-3),
            seed=self.seed,
        )


_TEACHER = Stage(
    "teacher-1", "FacebookAI/roberta-large", 4, 96, 2.5e-5, (0.75, 1.5, 0.25, 0.25, 1, 1, 0.4, 0.6)
)
TEACHERS = [_TEACHER, replace(_TEACHER, name="teacher-2", rate=1.8e-5, seed=2)]
_STUDENT = Stage(
    "student", SpanConfig().encoder, 14, 512, 4e-4, (0.3, 0.7, 0.04, 0.03, 0.4, 0.5, 0.1, 0.3), 6
)
STUDENTS = {
    stage.name: stage
    for stage in (
        _STUDENT,
        replace(_STUDENT, name="four-layers", layers=4),
        replace(_STUDENT, name="half-feed-forward", feed_forward=768),
    )
}


def train(stage: Stage, pool: Pool, work: Path, device: str) -> SpanModel:
    """The stage's float model. It is not trained again if `work` already holds it."""
    folder = work / stage.name
    if not folder.exists():
        torch.manual_seed(stage.seed)
        draw = partial(stage.draw, pool, work)
        model = Student.create(SpanConfig(encoder=stage.encoder), draw(0))
        slim(model.network.encoder.model, stage.layers, stage.feed_forward)
        model.to(torch_device(device))
        fit(model, draw, pool.dev, stage.schedule, checkpoint=work / f"{stage.name}.safetensors")
        with replacing(folder) as draft:
            model.save(draft)
    return SpanModel.load(folder, read_manifest(folder))


def prepare_lessons(pool: Pool, reviews: Path, work: Path, device: str) -> None:
    """Train the teachers, and have them answer the exercises."""
    teachers = [train(stage, pool, work, device).to(torch_device(device)) for stage in TEACHERS]
    asked = exercises.draw(pool, reviews, LESSON_FILES * lessons.PER_FILE)
    lessons.write([teacher.predictor() for teacher in teachers], asked, work / LESSONS)

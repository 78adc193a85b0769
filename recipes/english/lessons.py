"""What the teachers say of each exercise, kept in files so that they are asked only once.

A line has the `text` and `convention`, the `given` aspects as [first word, last word, chance of
each polarity], and the `pairs` as [four bounds, chance of the link, chance of each polarity].
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from aspectra.files import replacing
from aspectra.records import POLARITIES, Result
from aspectra.runtime.decoding import Scores
from aspectra.runtime.span import SpanPredictor, bounds
from aspectra.text import split_sentences

PER_FILE = 5_000
_FLOOR = 0.005


def write(teachers: Sequence[SpanPredictor], exercises: Sequence[Result], folder: Path) -> None:
    """Files that `folder` already holds are not made again."""
    for start in tqdm(range(0, len(exercises), PER_FILE), "asking", disable=None):
        path = _path(folder, start // PER_FILE)
        if not path.exists():
            part = [
                r for r in exercises[start : start + PER_FILE] if len(split_sentences(r.text)) == 1
            ]
            answers = zip(*(teacher.score(part) for teacher in teachers), strict=True)
            lines = map(_line, part, map(mean, answers), strict=True)
            with replacing(path) as draft:
                draft.write_text("".join(lines), encoding="utf-8")


def read(folder: Path, number: int) -> list[Result]:
    """The lessons of one file, as records with the teacher's `pairs` and `given` in `meta`."""
    rows = map(json.loads, _path(folder, number).read_bytes().splitlines())
    return [Result(row.pop("text"), convention=row.pop("convention"), meta=row) for row in rows]


def mean(answers: Sequence[Scores]) -> Scores:
    """The mean of several answers to one sentence. A pair that an answer lacks counts as 0."""
    bounds = np.concatenate([answer.pairs[:, 1:] for answer in answers])
    pairs, index = np.unique(bounds, axis=0, return_inverse=True)
    mass = np.zeros((len(pairs), len(POLARITIES)), np.float32)
    np.add.at(mass, index, np.concatenate([a.link[:, None] * a.polarity for a in answers]))
    mass /= len(answers)
    link, zeros = mass.sum(1), np.zeros(len(pairs), np.int64)
    given = np.mean([answer.given for answer in answers], axis=0)
    return Scores(np.c_[zeros, pairs], link, mass / link[:, None].clip(1e-12), zeros, given)


def _path(folder: Path, number: int) -> Path:
    return folder / f"{number:03}.jsonl"


def _line(record: Result, scores: Scores) -> str:
    sentence = split_sentences(record.text)[0]
    asked = np.array([bounds(sentence, o.aspect) for o in record.opinions]).reshape(-1, 2)
    pairs = np.c_[scores.pairs[:, 1:], scores.link, scores.polarity][scores.link > _FLOOR]
    row = {
        "text": record.text,
        "convention": record.convention,
        "given": np.c_[asked, scores.given].round(4).tolist(),
        "pairs": pairs.round(4).tolist(),
    }
    return json.dumps(row, separators=(",", ":")) + "\n"

"""Pretrained word vectors, from a GloVe-format file, a spaCy pipeline or a model folder."""

import json
import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from aspectra.errors import AspectraError
from aspectra.nn.syntax import load_pipeline
from aspectra.runtime.folder import reading

DEFAULT_VECTORS = "en_core_web_lg"
MATRIX = "vectors.npy"
WORDS = "vectors.json"

_PIPELINE = re.compile(r"[a-z]{2,3}_(core|dep|ent)_\w+")
_COMPONENTS = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner")


def folded(word: str) -> str:
    """The form in which a word is looked up."""
    return word.lower().replace("’", "'")


class VectorTable:
    """A half-precision vector for every folded word of the source, in training data or not."""

    def __init__(self, words: Iterable[str], matrix: NDArray[np.float16]) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.matrix = matrix
        self.size: int = matrix.shape[1]

    def __call__(self, words: Sequence[str]) -> Tensor:
        """The vectors of folded words, [words, size]. A word that the table lacks gets zeros."""
        rows = np.array([self._row(word) for word in words], np.int64)
        return torch.from_numpy(self.matrix[rows]).float() * torch.from_numpy(rows >= 0)[:, None]

    def _row(self, word: str) -> int:
        # Tables made from treebank tokens lack "wasn't", whose negation must not be lost.
        if word not in self.rows and word.endswith("n't"):
            word = "n't"
        return self.rows.get(word, -1)

    def save(self, folder: Path) -> None:
        np.save(folder / MATRIX, self.matrix)
        (folder / WORDS).write_text(json.dumps(list(self.rows)), encoding="utf-8")

    @classmethod
    def restore(cls, folder: Path) -> Self:
        """The matrix is mapped, so only the rows that are used are ever read."""
        with reading(folder / MATRIX) as path:
            matrix = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        with reading(folder / WORDS) as path:
            return cls(json.loads(path.read_bytes()), matrix)


def find_vectors(name: str) -> VectorTable | None:
    """The table that a name stands for; None if it names no word vectors."""
    path = Path(name)
    if (path / MATRIX).is_file():
        return VectorTable.restore(path)
    if path.is_file():
        return _read_glove(path)
    if _PIPELINE.fullmatch(name) or (path / "config.cfg").is_file():
        return _read_pipeline(name)
    if path.suffix in (".txt", ".vec"):
        raise AspectraError(
            f"There is no vector file at {path}. For GloVe, run: curl -LO "
            "https://nlp.stanford.edu/data/glove.840B.300d.zip && unzip glove.840B.300d.zip"
        )
    return None


def _read_glove(path: Path) -> VectorTable:
    """A word and its numbers on each line, perhaps under word2vec's line of two counts."""
    vectors: dict[str, NDArray[np.float16]] = {}
    size = number = 0
    try:
        with path.open(encoding="utf-8-sig", newline="\n") as lines:
            for number, line in enumerate(map(str.rstrip, lines), 1):
                if not line or (number == 1 and re.fullmatch(r"\d+ \d+", line)):
                    continue
                size = size or line.count(" ")
                word, *values = line.rsplit(" ", size)  # some of GloVe's words hold a space
                if not values or len(values) != size:
                    raise ValueError(f"expected {size or 'some'} numbers after the word")
                if _wanted(word, vectors):
                    vectors[folded(word)] = np.array(values, np.float16)
        return VectorTable(vectors, np.stack(list(vectors.values())))
    except ValueError as error:
        raise AspectraError(
            f"Cannot read word vectors from {path}, at line {number} ({error}). "
            "Give a plain UTF-8 file with a word and its numbers on each line."
        ) from error


@lru_cache(maxsize=1)
def _read_pipeline(name: str) -> VectorTable:
    vocab = load_pipeline(name, exclude=_COMPONENTS).vocab
    rows: dict[str, int] = {}
    for key, row in vocab.vectors.key2row.items():
        if _wanted(word := vocab.strings[key], rows):
            rows[folded(word)] = row
    if not rows:
        raise AspectraError(
            f"The spaCy pipeline {name!r} has no word vectors. Use one such as {DEFAULT_VECTORS}."
        )
    matrix = torch.from_numpy(vocab.vectors.data).half().numpy()
    return VectorTable(rows, matrix[list(rows.values())])


def _wanted(word: str, found: Container[str]) -> bool:
    """The folded spelling's own vector wins. Failing that, the first other spelling stands in."""
    return word == folded(word) or folded(word) not in found

"""A static embedding table: one vector a word, and a text is the weighted sum of its words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from aspectra.runtime.folder import TOKENIZER, Settings, reading
from aspectra.text import split_words

FOLDER = "themes"
SETTINGS = "table.json"
VECTORS = "vectors.safetensors"
UNKNOWN = "[UNK]"

Vectors = NDArray[np.float32]
Bag = Sequence[Sequence[int]]
"""The rows of a text's words, in parts that are weighted differently."""

# Combining marks are not \w, yet accents and the vowels of Indic scripts belong to their word.
_WORD = re.compile(r"[^\W\d_]+(?:[\u0300-\u036f\u0900-\u0963\u0e31-\u0e4e][^\W\d_]*)*|[$€£¥%]|\d+")
_BLOCK_WORDS = 4096


class TableConfig(Settings):
    named: tuple[float, float, float, float] = (1.0, 0.4, 0.25, 0.05)
    """The weights of an opinion's aspect, expression, clause and the rest of its sentence."""
    implicit: tuple[float, float, float, float] = (0.0, 1.0, 0.6, 0.2)
    """The same for an opinion without an aspect."""
    damping: float = 0.0
    """The length below which an opinion's vector says too little to be near anything."""
    name_weight: float = 0.5
    """The share of a theme's name in its meaning. The description has the rest."""
    phrase_weight: float = 0.5
    """The share of a score that comes from the nearest single phrase of a theme."""
    threshold: float = 0.4
    """The least score at which an opinion gets a theme."""
    rivalry: float = 0.0
    """What the threshold rises by, times the opinion's nearness to its nearest topic."""
    implied: float = 0.12
    """What it rises by again before an opinion is about an aspect that the text does not name."""
    duplicate: float = 0.65
    """The similarity at which two discovered themes are one."""
    topics: tuple[str, ...] = ()
    """Readable names that discovery may use beside the reviews' own words."""
    general: tuple[str, ...] = ()
    """Words for the whole thing under review, "overall" first. It is no theme unless listed."""


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def fold(word: str) -> str:
    """A word as tables spell it: "café" is "cafe" however it was typed, and any number is 0."""
    if word.isdigit():
        return "0"
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", letters)


@lru_cache(maxsize=10_000)
def stems(term: str) -> tuple[str, ...]:
    return tuple(map(stem, split_words(term).words))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A word without its case, accents or plural ending."""
    word = word if word.isdigit() else fold(word.casefold())
    word = re.sub(r"(?<=\w\w)ies?$", "y", word)
    return re.sub(r"(?<=ss|sh|ch|\wx)es?$|(?<=\w[^s])s$", "", word)


def unit(vectors: Vectors, damping: float = 0.0) -> Vectors:
    squares = np.einsum("...d,...d->...", vectors, vectors)[..., None]
    scaled: Vectors = vectors / np.sqrt(squares + np.float32(damping**2 + 1e-12))
    return scaled


class Table:
    """The `themes` folder of a model.

    The vectors follow the tokenizer's ids. Any rows past those are random, and a word that the
    tokenizer lacks hashes to two of them, so that a brand or a trade term still matches itself.
    """

    def __init__(self, config: TableConfig, tokenizer: Tokenizer, vectors: Vectors) -> None:
        self.config = config
        self.tokenizer = tokenizer
        self.vectors = vectors
        self._unknown = tokenizer.token_to_id(UNKNOWN)
        self._spare = range(tokenizer.get_vocab_size(), len(vectors))
        self._spaced = lru_cache(maxsize=200_000)(self._rows_of_words)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder / SETTINGS) as path:
            config = TableConfig.model_validate_json(path.read_bytes())
        with reading(folder / TOKENIZER) as path:
            tokenizer = Tokenizer.from_file(str(path))
        with reading(folder / VECTORS) as path:
            stored = load_file(path)
            return cls(config, tokenizer, stored["codes"] * stored["scales"][:, None])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / SETTINGS).write_text(self.config.model_dump_json(indent=2) + "\n", "utf-8")
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        scales = np.maximum(np.abs(self.vectors).max(axis=1) / 127, np.float32(1e-12))
        codes = np.rint(self.vectors / scales[:, None]).astype(np.int8)
        (folder / VECTORS).write_bytes(save({"codes": codes, "scales": scales}))

    @cached_property
    def topics(self) -> Vectors:
        return self.embed(self.config.topics)

    @cached_property
    def general(self) -> Vectors:
        return self.embed(self.config.general)

    def rows(self, text: str) -> list[int]:
        # Splitting at spaces is far quicker than finding words, which is then done once a token.
        return list(chain.from_iterable(map(self._spaced, text.split())))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text, or zeros for one without words."""
        return unit(self.add([[self.rows(text)] for text in texts], np.ones((len(texts), 1))))

    def add(self, bags: Sequence[Bag], weights: NDArray[np.floating]) -> Vectors:
        """The sum of each bag's vectors, given `weights` [bags, parts].

        Only bags of one size share a block, so a sum is the same whatever stands beside it.
        """
        sums = np.zeros((len(bags), self.vectors.shape[1]), np.float32)
        sizes = np.array([len(part) for bag in bags for part in bag], int).reshape(weights.shape)
        rows = np.fromiter(chain.from_iterable(chain.from_iterable(bags)), np.intp)
        row_weights = np.repeat(weights.ravel().astype(np.float32), sizes.ravel())
        lengths = sizes.sum(axis=1)
        starts = np.cumsum(lengths) - lengths
        by_length = defaultdict(list)
        for index, length in enumerate(lengths.tolist()):
            by_length[length].append(index)
        for length, indices in by_length.items():
            step = _BLOCK_WORDS // (length + 1) + 1
            for block in (indices[i : i + step] for i in range(0, len(indices), step)):
                at = starts[block, None] + np.arange(length)  # [bags, length]
                sums[block] = (row_weights[at][:, None] @ self.vectors[rows[at]])[:, 0]
        return sums

    def _rows_of_words(self, token: str) -> tuple[int, ...]:
        return tuple(chain.from_iterable(map(self._look_up, words(token))))

    def _look_up(self, word: str) -> tuple[int, ...]:
        rows = self.tokenizer.encode(fold(word)).ids
        if self._spare and rows == [self._unknown]:
            first, second = divmod(crc32(stem(word).encode()), len(self._spare))
            return self._spare[first % len(self._spare)], self._spare[second]
        return tuple(rows)

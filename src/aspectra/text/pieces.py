"""Words as the word pieces of a transformer."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Indices = NDArray[np.int64]

MAX_PIECES = 5
"""Pieces kept of one word, so that the longest sentence fits in 512 positions."""
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Pieces(NamedTuple):
    """One sentence between its special tokens. Word i is `ids[bounds[i]:bounds[i + 1]]`."""

    ids: tuple[int, ...]
    bounds: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class PieceBatch:
    """Padded sentences. Word 0 is the start token, so that the first real word is word 1."""

    ids: Indices  # [batch, pieces]
    first: Indices  # [batch, words]: the first piece of each word, 0 for padding
    last: Indices  # [batch, words]
    lengths: Indices  # [batch], in pieces


class PieceEncoder:
    """Tokenises each word alone, so that spacing changes nothing and known words cost a look-up."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.start, self.end = tokenizer.encode("").ids
        self.word = lru_cache(maxsize=100_000)(self._word)

    def encode(self, words: Sequence[str]) -> Pieces:
        pieces = list(map(self.word, words))
        return Pieces(
            (self.start, *chain.from_iterable(pieces), self.end),
            tuple(accumulate(map(len, pieces), initial=1)),
        )

    def _word(self, word: str) -> tuple[int, ...]:
        if unicodedata.category(word[0]) == "So":  # vocabularies lack emoji, but have their names
            word = unicodedata.name(word[0], word).lower()
        word = unicodedata.normalize("NFKC", word[:64]).translate(_STRAIGHT_QUOTES)
        encoding = self.tokenizer.encode(" " + word, add_special_tokens=False)
        # SentencePiece puts a bare space mark before most Chinese characters.
        ids = [i for i, token in zip(encoding.ids, encoding.tokens, strict=True) if token != "▁"]
        ids[MAX_PIECES - 1 : -1] = []
        return tuple(ids) or (self.end,)


def stack(sentences: Sequence[Pieces]) -> PieceBatch:
    lengths = np.array([len(ids) for ids, _ in sentences], np.int64)
    ids = np.zeros((len(sentences), lengths.max()), np.int64)
    first = np.zeros((len(sentences), max(len(bounds) for _, bounds in sentences)), np.int64)
    after = np.ones_like(first)
    for row, (pieces, bounds) in enumerate(sentences):
        ids[row, : len(pieces)] = pieces
        first[row, 1 : len(bounds)] = bounds[:-1]
        after[row, 1 : len(bounds)] = bounds[1:]
    return PieceBatch(ids, first, after - 1, lengths)

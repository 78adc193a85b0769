"""The table's vocabulary, and the pretrained vectors that its training starts from."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import spacy
from safetensors.numpy import load_file, save_file

from aspectra.nn.transformer import Transformer
from aspectra.themes.table import Vectors, fold, unit, words
from aspectra.training.theme_table import embed_alone

N_WORDS = 42_000
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def pretrained(reviews: Iterable[str], cache: Path) -> tuple[list[str], Vectors]:
    """The words, most frequent first, and for each its spaCy and its MiniLM vector, joined."""
    if not cache.exists():
        vectors = spacy.load("en_core_web_lg", exclude=["ner", "parser"]).vocab
        encoder = Transformer.pretrained(ENCODER)
        counts = Counter(word for review in reviews for word in words(review)).most_common()
        common = [fold(word) for word, count in counts if count >= 3]
        # Then general English, for trades that the reviews leave out, and their rarer words.
        known = encoder.pieces.tokenizer.get_vocab()
        rare = [*sorted(known, key=known.__getitem__), *(word for word, _ in counts)]
        rare = [
            word for word in rare if word.isascii() and word.isalpha() and vectors.has_vector(word)
        ]
        vocabulary = list(dict.fromkeys(common + rare))[:N_WORDS]
        pieces = [encoder.pieces.word(word) for word in vocabulary]
        stored = {
            "words": np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
            "spacy": np.stack([vectors.get_vector(word) for word in vocabulary]),
            "encoder": embed_alone(encoder, pieces),
        }
        cache.parent.mkdir(parents=True, exist_ok=True)
        save_file(stored, cache)
    stored = load_file(cache)
    parts = [_centred(stored["spacy"]), _centred(stored["encoder"])]
    return stored["words"].tobytes().decode().split("\n"), np.hstack(parts)


def _centred(vectors: Vectors) -> Vectors:
    known = vectors.any(axis=1)
    return unit(unit(vectors) - unit(vectors[known]).mean(axis=0)) * known[:, None]

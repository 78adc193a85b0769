"""Give a trained model folder the embedding table that its themes need."""

import shutil
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from aspectra.nn.transformer import Transformer
from aspectra.runtime.folder import BUNDLED, read_manifest
from aspectra.themes.table import FOLDER, UNKNOWN, Table, TableConfig, Vectors, fold, unit, words

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SIZE = 128
ENCODED_WORDS = 3_000
"""The words that go through the encoder. The rest are inferred from their input embeddings."""
_GENERAL = ("overall", "good", "bad", "product", "everything", "experience", "recommend")
"""A multilingual encoder puts these near their translations."""
_CONFIG = TableConfig(
    named=(1.0, 0.2, 0.05, 0.0), implicit=(0.0, 1.0, 0.15, 0.0), threshold=0.38, general=_GENERAL
)
"""Untrained vectors do not know which words of the context matter, so it counts for little."""
_HALF_WEIGHT_SHARE = 0.005


def add_theme_table(folder: Path, language: str, texts: Sequence[str]) -> None:
    """English gets the bundled table. Any other is derived from the model's encoder."""
    if language == "en":
        shutil.copytree(BUNDLED / FOLDER, folder / FOLDER, dirs_exist_ok=True)
        return
    settings = read_manifest(folder)
    name = settings.settings["encoder"] if settings.family == "span" else MULTILINGUAL
    derive_table(Transformer.pretrained(name), texts).save(folder / FOLDER)


def derive_table(encoder: Transformer, texts: Sequence[str]) -> Table:
    """A table of the texts' frequent words, and of the encoder's pieces in the texts' scripts."""
    counts = Counter(word for text in texts for word in words(text))
    pieces: dict[str, tuple[int, ...]] = {}
    # In a script without spaces, `words` gives whole clauses.
    frequent = [w for w, n in counts.most_common(ENCODED_WORDS) if n > 1 and len(w) < 20]
    for word in (*_GENERAL, *(word for word in frequent if _script(word[0]) != "CJK")):
        pieces.setdefault(fold(word), encoder.pieces.word(word))
    for word, piece in _pieces_in_script(encoder.pieces.tokenizer, counts).items():
        pieces.setdefault(word, (piece,))
    # With equal scores, a word is cut into the fewest entries.
    tokenizer = Tokenizer(Unigram([(word, -1.0) for word in (*pieces, UNKNOWN)], len(pieces)))
    uses = np.zeros(len(pieces) + 1)
    for word, count in counts.items():
        np.add.at(uses, tokenizer.encode(fold(word)).ids, count)
    vectors = _embed(encoder, list(pieces.values()), uses[:-1])
    # Frequent words count for less (Arora et al. 2017), if short: a long one is likely a topic.
    weights = _HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + uses[:-1] / max(uses.sum(), 5_000))
    short = np.array([len(word) < (2 if _script(word[0]) == "CJK" else 4) for word in pieces])
    weights = np.where(short, weights / 2, np.maximum(weights, 0.7))
    vectors = np.vstack([vectors * weights[:, None], np.zeros_like(vectors[:1])])
    return Table(_CONFIG, tokenizer, vectors.astype(np.float32))


def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]


def _pieces_in_script(tokenizer: Tokenizer, counts: Counter[str]) -> dict[str, int]:
    """The id of each piece by its spelling in a table. A piece that starts a word is preferred."""
    letters = Counter(letter for word in counts for letter in word if letter.isalpha())
    scripts = Counter(map(_script, letters.elements()))
    used = {script for script, count in scripts.items() if count > 0.1 * scripts.total()}
    ids = [[index] for index in range(tokenizer.get_vocab_size())]
    found = [
        (str(tokenizer.id_to_token(index))[0].isalpha(), word != word.lower(), index, word.lower())
        for index, spelling in enumerate(tokenizer.decode_batch(ids))
        if (word := spelling.strip().removeprefix("##")) and _script(word[0]) in used
    ]
    return {fold(word): index for *_, index, word in sorted(found, reverse=True)}


def _embed(
    encoder: Transformer, pieces: Sequence[Sequence[int]], uses: NDArray[np.float64]
) -> Vectors:
    """Unit vectors: the encoder's for the most used words, and a ridge fit for the rest."""
    table = encoder.model.get_input_embeddings().weight.detach().numpy()
    inputs = np.stack([table[list(own)].mean(axis=0) for own in pieces])
    inputs = unit(inputs - inputs.mean(axis=0))
    priority = uses + np.random.default_rng(0).random(len(uses))
    priority[: len(_GENERAL)] = np.inf
    known = np.argsort(-priority, kind="stable")[:ENCODED_WORDS]
    outputs = unit(embed_alone(encoder, [pieces[index] for index in known]))
    outputs = unit(outputs - outputs.mean(axis=0))
    axes = np.linalg.eigh(outputs.T @ outputs)[1][:, -SIZE:]
    seen, wanted = inputs[known], outputs @ axes
    vectors = inputs @ np.linalg.solve(seen.T @ seen + np.eye(seen.shape[1]), seen.T @ wanted)
    vectors[known] = wanted
    return unit(vectors)


@torch.inference_mode()
def embed_alone(encoder: Transformer, words: Sequence[Sequence[int]]) -> Vectors:
    """The encoder's mean state for each word, given as pieces and read as a text of its own."""
    encoder.eval()
    vectors = np.zeros((len(words), encoder.size), np.float32)
    order = sorted(range(len(words)), key=lambda index: len(words[index]))
    for _, group in groupby(order, lambda index: len(words[index])):
        for batch in torch.split(torch.tensor(list(group)), 256):
            ids = [[encoder.pieces.start, *words[i], encoder.pieces.end] for i in batch.tolist()]
            vectors[batch.numpy()] = encoder(torch.tensor(ids)).mean(dim=1).numpy()
    return vectors

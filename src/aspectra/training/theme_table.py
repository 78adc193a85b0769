"""Give a trained model folder the embedding table that its themes need."""

import shutil
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import torch

from aspectra.nn.transformer import Transformer
from aspectra.runtime.folder import BUNDLED
from aspectra.themes.table import FOLDER, Vectors


@torch.inference_mode()
def embed_alone(encoder: Transformer, words: Sequence[Sequence[int]]) -> Vectors:
    """The encoder's mean state for each word, given as pieces and read as a text of its own."""
    encoder.eval()
    vectors = np.zeros((len(words), encoder.size), np.float32)
    order = sorted(range(len(words)), key=lambda index: len(words[index]))
    for _, group in groupby(order, lambda index: len(words[index])):
        for batch in torch.tensor(list(group)).split(256):
            ids = [[encoder.pieces.start, *words[i], encoder.pieces.end] for i in batch.tolist()]
            vectors[batch.numpy()] = encoder(torch.tensor(ids)).mean(dim=1).numpy()
    return vectors


def add_theme_table(folder: Path, language: str, texts: Sequence[str]) -> None:
    shutil.copytree(BUNDLED / FOLDER, folder / FOLDER, dirs_exist_ok=True)

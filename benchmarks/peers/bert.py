"""A bare bert-base pass: tokenise, sort by length, encode, and do nothing with the result."""

from collections.abc import Callable, Iterator

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.peers import BERT

BATCH_PIECES = 1024
"""About 45 sentences or 5 reviews: enough to keep the cores busy, with little padding."""


def sorted_batches(rows: list[list[int]]) -> Iterator[list[list[int]]]:
    rows = sorted(rows, key=len)
    while rows:
        size = BATCH_PIECES // len(rows[-1])
        yield rows[-size:]
        del rows[-size:]


def load() -> Callable[[list[str]], None]:
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    model = AutoModel.from_pretrained(BERT, add_pooling_layer=False).eval()

    @torch.no_grad()
    def encode(texts: list[str]) -> None:
        for batch in sorted_batches(tokenizer(texts, truncation=True)["input_ids"]):
            model(**tokenizer.pad({"input_ids": batch}, return_tensors="pt"))

    return encode

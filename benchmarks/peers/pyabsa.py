"""PyABSA's FAST_LCF_ATEPC at length 80, with bert-base standing in for its DeBERTa.

It makes one pass for each sentence and another for each aspect, so the weights bear on its speed
only through the number of aspects. The tagging layer alone is fitted, on the frozen encoder.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from pyabsa import AspectTermExtraction as atepc
from pyabsa.utils.file_utils.file_utils import save_model
from transformers import AutoModel, AutoTokenizer

from benchmarks.peers import BERT, LABELS, WEIGHTS, Labelled

TAGS = ["B-ASP", "I-ASP", "O", "[CLS]", "[SEP]"]
"""PyABSA numbers these from 1."""
POLARITIES = ["Negative", "Neutral", "Positive"]


def load() -> Callable[[list[str]], int]:
    extractor = atepc.AspectExtractor(WEIGHTS, auto_device="cpu")

    def count(texts: list[str]) -> int:
        results = extractor.batch_predict(texts, save_result=False, print_result=False)
        return sum(len(result["aspect"]) for result in results)

    return count


def tagged(sentence: Labelled) -> tuple[list[str], list[int]]:
    def tag(at: int) -> str:
        starts = [start for start, end, _ in sentence["aspects"] if start <= at < end]
        return "O" if not starts else "B-ASP" if at in starts else "I-ASP"

    words = list(re.finditer(r"\w+|[^\w\s]", sentence["text"]))
    return [word[0] for word in words], [TAGS.index(tag(word.start())) + 1 for word in words]


def fit_tagger(model: Any, tokenizer: Any, sentences: list[Labelled]) -> None:
    examples = sorted(map(tagged, sentences), key=lambda example: len(example[0]))
    firsts = []
    for start in range(0, len(examples), 16):
        batch = [words for words, _ in examples[start : start + 16]]
        pieces = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.no_grad():
            states = model.bert4global(**pieces).last_hidden_state
        for row, words in enumerate(batch):
            firsts += [states[row, pieces.word_to_tokens(row, i).start] for i in range(len(words))]
    inputs = torch.stack(firsts)  # [words, hidden]
    targets = torch.tensor([tag for _, tags in examples for tag in tags])
    optimizer = torch.optim.AdamW(model.classifier.parameters(), 1e-2)
    for _ in range(150):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model.classifier(inputs), targets).backward()
        optimizer.step()


def train() -> None:
    torch.manual_seed(0)
    tokenizer, encoder = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT)
    config = atepc.ATEPCConfigManager.get_atepc_config_english()
    # What its trainer would have filled in
    config.model = atepc.ATEPCModelList.FAST_LCF_ATEPC
    config.model_name = "fast_lcf_atepc"
    config.pretrained_bert = BERT
    config.max_seq_len = 80
    config.hidden_dim = encoder.config.hidden_size
    config.sep_indices = tokenizer.sep_token_id
    config.label_list = TAGS
    config.num_labels = len(TAGS) + 1
    config.output_dim = len(POLARITIES)
    config.index_to_label = dict(enumerate(POLARITIES))
    config.label_to_index = {name: index for index, name in enumerate(POLARITIES)}
    config.device = "cpu"
    config.save_mode = 1
    model = config.model(encoder, config).eval()
    fit_tagger(model, tokenizer, json.loads(Path(LABELS).read_bytes()))
    save_model(config, model, tokenizer, f"{WEIGHTS}/")

"""SetFit ABSA, with all-MiniLM-L6-v2 for both stages and spaCy's large pipeline for candidates.

It makes one pass for each run of nouns, and another for each that it keeps. Which polarity it then
gives costs nothing, so that stage is barely trained.
"""

import json
from collections.abc import Callable
from pathlib import Path

from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments

from benchmarks.peers import LABELS, MINILM, WEIGHTS

SENTENCES = 128
STEPS = 40
STAGES = f"{WEIGHTS}/aspect", f"{WEIGHTS}/polarity"


def load() -> Callable[[list[str]], int]:
    model = AbsaModel.from_pretrained(*STAGES, device="cpu")
    return lambda texts: sum(map(len, model.predict(texts)))


def train() -> None:
    rows = []
    for sentence in json.loads(Path(LABELS).read_bytes())[:SENTENCES]:
        text = sentence["text"]
        for start, end, polarity in sentence["aspects"]:
            span = text[start:end]
            ordinal = text.count(span, 0, start)
            rows.append({"text": text, "span": span, "label": polarity, "ordinal": ordinal})
    model = AbsaModel.from_pretrained(MINILM, spacy_model="en_core_web_lg", device="cpu")
    brief = {
        "batch_size": 8,
        "body_learning_rate": 1e-4,
        "save_strategy": "no",
        "report_to": "none",
    }
    stages = (TrainingArguments(max_steps=steps, **brief) for steps in (STEPS, 1))
    AbsaTrainer(model, *stages, train_dataset=Dataset.from_list(rows)).train()
    model.save_pretrained(*STAGES)

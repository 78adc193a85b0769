"""RGAT on four sets, with a BiLSTM and with BERT; its two wirings and its ablations on two."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from aspectra.corpora.catalogue import load_benchmark
from aspectra.corpora.splits import hold_out
from aspectra.reproduction.classifiers import (
    ACCURACY_AND_F1,
    VECTORS,
    as_published,
    better_encoder,
    parsed_whole,
)
from aspectra.reproduction.plan import Data, Experiment, Plan, benchmark


class _Set(NamedTuple):
    """The authors' settings for the BiLSTM, and their accuracy and macro-F1."""

    examples: int
    layers: int
    heads: int
    epochs: int
    bilstm: tuple[float, float]
    bert: tuple[float, float]


SETS = {
    "restaurants": _Set(3250, 6, 10, 65, (83.55, 75.99), (86.68, 80.92)),
    "laptops": _Set(2050, 4, 5, 60, (78.02, 74.00), (82.34, 78.94)),
    "twitter": _Set(5600, 6, 5, 60, (75.37, 74.15), (76.28, 75.41)),
    "mams": _Set(11200, 4, 5, 65, (82.02, 80.99), (84.52, 83.74)),
}
ABLATIONS = {
    "parallel": {"wiring": "parallel"},
    "gat": {"attention": "gat"},
    "transformer": {"attention": "transformer"},
}


def load(name: str) -> Data:
    """The catalogue has the authors' parses of the training data for only two of the sets."""
    if name == "mams":
        return benchmark("mams/atsa")
    if name == "twitter":
        train, dev = hold_out(load_benchmark("asgcn/twitter", "train"))
        return parsed_whole(Data(train, dev, {"test": load_benchmark("rgat/tweets", "test")}))
    return benchmark(f"rgat/{name}")


def _bilstm(name: str, own: _Set) -> Experiment:
    return Experiment(
        name,
        "bilstm",
        minutes=own.examples * own.layers / 5000,
        config={"own_parses": True, "layers": own.layers, "heads": own.heads},
        schedule={"epochs": own.epochs},
        headline=True,
        published={"test": own.bilstm},
    )


def _bert(name: str, own: _Set) -> Experiment:
    epochs = 15 if name in ("laptops", "twitter") else 10
    rate = 1e-6 if name == "twitter" else 1e-5
    return Experiment(
        name,
        "bert",
        minutes=own.examples * 8 / 7 / 60,
        config={
            "own_parses": True,
            "encoder": "google-bert/bert-base-uncased",
            "heads": 4,
            "hidden_size": 500 if name == "twitter" else 100,
            "relation_size": 100 if name in ("laptops", "twitter") else 80,
            "attention_dropout": 0.1 if name == "laptops" else 0,
        },
        schedule={
            "epochs": epochs,
            "patience": 4,
            "optimizer": "adam",
            "learning_rate": rate,
            "encoder_learning_rate": 2 * rate,
            "weight_decay": 1e-5,
            "warmup": None,
            "clip": None,
        },
        seeds=(1,),
        published={"test": own.bert},
    )


def _experiments() -> Iterator[Experiment]:
    for name, own in SETS.items():
        bilstm, bert = _bilstm(name, own), _bert(name, own)
        yield bilstm
        other = replace(bilstm, headline=False)
        if name != "mams":  # which has a dev set of its own
            # The authors' figure for restaurants came from a run without fusion.
            config = {**bilstm.config, "fusion": name != "restaurants"}
            yield as_published(replace(bilstm, config=config))
        if name in ("restaurants", "laptops"):
            for variant, changes in ABLATIONS.items():
                yield replace(
                    other, variant=variant, config={**other.config, **changes}, published={}
                )
        yield bert
        if name in ("restaurants", "laptops"):
            yield better_encoder(bert, own.examples)


PLAN = Plan(
    "rgat",
    list(_experiments()),
    load,
    ACCURACY_AND_F1,
    chosen_on_test=True,
    note=f"{VECTORS} Restaurants and laptops have the authors' trees, and twitter and mams "
    "en_core_web_sm's. The paper's column holds the single runs in the authors' README. For mams "
    "they chose on dev, so there compare the dev-chosen accuracy and not the gap.",
)

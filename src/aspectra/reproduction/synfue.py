"""SynFue on the four pair sets of Fan et al. (2019), and its ablations."""

from typing import Any

from aspectra.reproduction.pairs import FIGURES, NOTE, SMALL_ENCODER, load_pairs, on_all_data
from aspectra.reproduction.plan import Experiment, Plan

_SETS = {  # minutes, and the paper's pair F1
    "towe/14res": (50, 76.62),
    "towe/14lap": (37, 68.88),
    "towe/15res": (23, 68.91),
    "towe/16res": (32, 76.59),
}
_ABLATIONS: dict[str, dict[str, Any]] = {
    "minilm": {},
    "minilm-no-pos-attention": {"pos_attention": False},
    "minilm-no-pos-tags": {"pos_tags": False},
    "minilm-no-gcn": {"gcn": False},
    "minilm-no-labels": {"dependency_labels": False},
    "minilm-no-span-pooling": {"span_pooling": False},
    "minilm-no-filtering": {"filtering": False},
    "minilm-no-biaffine": {"biaffine": False},
    "minilm-no-triaffine": {"triaffine_weight": 0},
    "minilm-no-syntactic-score": {"syntactic_weight": 0},
    "minilm-no-cross-attention": {"cross_attention": False},
    "minilm-no-sampling": {"negatives": None},
    "minilm-1-layer": {"layers": 1},
    "minilm-3-layers": {"layers": 3},
    "minilm-triaffine-1.0": {"triaffine_weight": 1.0},
    "minilm-syntactic-0.4": {"syntactic_weight": 0.4},
    "minilm-no-syntax": {"pos_tags": False, "gcn": False, "syntactic_weight": 0},
}
_HEADLINES = [
    Experiment(name, "synfue", minutes, seeds=(1,), headline=True, published={"test": (pair,)})
    for name, (minutes, pair) in _SETS.items()
]

PLAN = Plan(
    family="synfue",
    experiments=[
        *_HEADLINES,
        *map(on_all_data, _HEADLINES),
        Experiment(
            "synfue/16res",
            "synfue",
            30,
            {"own_parses": True},
            seeds=(1,),
            published={"test": (76.59,)},
        ),
        *(
            Experiment("towe/15res", variant, 4, {"encoder": SMALL_ENCODER, **changes})
            for variant, changes in _ABLATIONS.items()
        ),
    ],
    load=load_pairs,
    figures=FIGURES,
    chosen_on_test=False,
    note=f"{NOTE} The parser is spaCy's en_core_web_sm, but for `synfue/16res`, which comes with "
    "the authors' CoreNLP parses. Aspect and expression F1 are of the terms in predicted pairs.",
)

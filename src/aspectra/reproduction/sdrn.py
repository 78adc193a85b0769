"""SDRN's three SemEval sets and its ablations. JDPA and MPQA must be had from their owners."""

from typing import Any

from aspectra.reproduction.pairs import FIGURES, NOTE, SMALL_ENCODER, load_pairs, on_all_data
from aspectra.reproduction.plan import Experiment, Plan

_SETS = {  # epochs, minutes, then the paper's pair, aspect and expression F1
    "sdrn/14res": (6, 45, 76.48, 89.49, 87.84),
    "sdrn/14lap": (6, 46, 67.13, 83.67, 82.25),
    "sdrn/15res": (10, 30, 70.94, 74.05, 79.65),
}
_ABLATIONS: dict[str, dict[str, Any]] = {
    "minilm": {},
    "minilm-no-esm": {"esm": False},
    "minilm-no-rsm": {"rsm": False},
    "minilm-no-esm-rsm": {"esm": False, "rsm": False},
    "minilm-gain-1": {"attention_gain": 1},
    "minilm-code-loss": {"relation_loss": "code"},
}
_HEADLINES = [
    Experiment(
        name,
        "sdrn",
        minutes,
        schedule={"epochs": epochs},
        seeds=(1,),
        headline=True,
        published={"test": (pair,), "aspects": (aspect,), "expressions": (expression,)},
    )
    for name, (epochs, minutes, pair, aspect, expression) in _SETS.items()
]

PLAN = Plan(
    family="sdrn",
    experiments=[
        *_HEADLINES,
        *map(on_all_data, _HEADLINES),
        *(
            Experiment("sdrn/15res", variant, 5, {"encoder": SMALL_ENCODER, **changes})
            for variant, changes in _ABLATIONS.items()
        ),
    ],
    load=load_pairs,
    figures=FIGURES,
    chosen_on_test=True,
    note=f"{NOTE} `test` and `shared` count only terms that have a partner; `aspects` and "
    "`expressions` count every term, as the paper does.",
)

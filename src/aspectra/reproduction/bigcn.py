"""BiGCN's Tables 2 and 3: five sets, and the ablations M1 to M4 on two of them."""

from collections.abc import Iterator
from dataclasses import replace

from aspectra.reproduction.classifiers import (
    ACCURACY_AND_F1,
    VECTORS,
    as_published,
    better_encoder,
    parsed_whole,
)
from aspectra.reproduction.plan import Experiment, Plan, benchmark

EXAMPLES = {"twitter": 5600, "lap14": 2100, "rest14": 3250, "rest15": 1100, "rest16": 1600}
ABLATED = ("lap14", "rest15")
VARIANTS: dict[str, dict[str, object]] = {
    "bigcn": {},
    "m1": {"graphs": "lexical"},
    "m2": {"graphs": "syntactic"},
    "m3": {"graphs": "lexical", "typed": False},
    "m4": {"graphs": "syntactic", "typed": False},
}
# Accuracy and macro-F1, for the sets in the order above.
PUBLISHED = {
    "bigcn": [(74.16, 73.35), (74.59, 71.84), (81.97, 73.48), (81.16, 64.79), (88.96, 70.84)],
    "m1": [(73.18, 71.29), (74.05, 70.29), (81.26, 72.62), (80.34, 62.20), (88.28, 68.94)],
    "m2": [(73.14, 71.36), (74.11, 70.34), (81.56, 72.73), (80.47, 62.53), (88.56, 69.07)],
    "m3": [(72.14, 70.84), (73.19, 69.86), (80.29, 71.85), (80.06, 61.17), (87.49, 68.17)],
    "m4": [(72.83, 70.62), (74.23, 69.46), (80.87, 72.31), (80.22, 61.09), (87.95, 68.46)],
}


def _experiments() -> Iterator[Experiment]:
    for index, (name, examples) in enumerate(EXAMPLES.items()):
        for variant in VARIANTS if name in ABLATED else ["bigcn"]:
            experiment = Experiment(
                name,
                variant,
                minutes=examples / 1300,
                config={"own_parses": True, **VARIANTS[variant]},
                headline=variant == "bigcn",
                published={"test": PUBLISHED[variant][index]},
            )
            yield experiment
            if experiment.headline and name in ("rest15", "twitter"):  # which fall short
                yield as_published(experiment, epochs=12)
            if experiment.headline and name == "lap14":
                for form in "relu", "softmax":  # the paper's activation, and that of its code
                    changed = {**experiment.config, "activation": form}
                    yield replace(experiment, variant=form, config=changed, headline=False)
            if experiment.headline and name in ("lap14", "rest14"):
                yield better_encoder(experiment, examples)


PLAN = Plan(
    "bigcn",
    list(_experiments()),
    lambda name: parsed_whole(benchmark(f"asgcn/{name}")),
    ACCURACY_AND_F1,
    chosen_on_test=True,
    note=f"{VECTORS} Trees are en_core_web_sm's, on each set's own tokens. The authors scored the "
    "test set every 5 updates; here it is scored once an epoch, which leaves less to choose from.",
)

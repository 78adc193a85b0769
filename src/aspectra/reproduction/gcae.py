"""GCAE's Tables 4, 5 and 7: four sets with their hard subsets, three gates and two baselines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aspectra.corpora.leakage import reduced
from aspectra.records import Result
from aspectra.reproduction.classifiers import ACCURACY, VECTORS, as_published, better_encoder
from aspectra.reproduction.plan import Data, Experiment, Plan, benchmark

LARGE = "acsa-restaurant-large"
VARIANTS: dict[str, dict[str, object]] = {
    "gtru": {},
    "gtu": {"gate": "gtu"},
    "glu": {"gate": "glu"},
    "gcn": {"aspect_blind": True},
    "cnn": {"gate": "none"},
}
# Accuracy on the test set and on its hard subset.
PUBLISHED = {
    LARGE: {
        "gtru": (85.92, 70.75),
        "gtu": (84.62, 60.25),
        "glu": (84.74, 59.82),
        "gcn": (84.48, 50.08),
        "cnn": (84.28, 50.43),
    },
    "acsa-restaurant-2014": {
        "gtru": (79.35, 50.55),
        "gtu": (79.31, 51.93),
        "glu": (79.12, 50.80),
        "gcn": (79.67, 44.49),
        "cnn": (79.47, 44.94),
    },
    "atsa-restaurant": {"gtru": (77.28, 56.73)},
    "atsa-laptop": {"gtru": (69.14, 47.06)},
}
AUTHORS: dict[str, dict[str, float]] = {
    LARGE: {"epochs": 13},
    "acsa-restaurant-2014": {"epochs": 5},
    "atsa-restaurant": {"epochs": 6, "learning_rate": 0.005},
    "atsa-laptop": {"epochs": 5, "learning_rate": 0.005},
}
"""The fixed settings in the authors' README."""
SENTENCES = {
    LARGE: 3300,
    "acsa-restaurant-2014": 2700,
    "atsa-restaurant": 1800,
    "atsa-laptop": 1300,
}


def load(name: str) -> Data:
    data = benchmark(f"gcae/{name}")
    if name != LARGE:
        return data
    seen = {(reduced(r.text), o.category) for r in (*data.train, *data.dev) for o in r.opinions}

    def unseen(records: Sequence[Result]) -> list[Result]:
        return [
            replace(
                r, opinions=[o for o in r.opinions if (reduced(r.text), o.category) not in seen]
            )
            for r in records
        ]

    clean = {f"{test}, no leaks": unseen(records) for test, records in data.tests.items()}
    return data._replace(tests={**data.tests, **clean})


def _experiments() -> Iterator[Experiment]:
    for name, variants in PUBLISHED.items():
        for variant, (test, hard) in variants.items():
            experiment = Experiment(
                name,
                variant,
                minutes=SENTENCES[name] / 5000,
                config=VARIANTS[variant],
                headline=variant == "gtru",
                published={"test": (test,), "hard": (hard,)},
            )
            yield experiment
            if experiment.headline:
                yield as_published(experiment, **AUTHORS[name])
            if name.startswith("atsa"):
                yield better_encoder(experiment, SENTENCES[name])


PLAN = Plan(
    "gcae",
    list(_experiments()),
    load,
    ACCURACY,
    chosen_on_test=False,
    note=f"{VECTORS} The three 2014 sets have four classes. 'No leaks' leaves out each test "
    "example whose sentence and category also stand in the training file.",
)

"""The data and figures that the plans of the two pair extractors share."""

from collections.abc import Sequence
from dataclasses import replace

from aspectra.records import Part, Result
from aspectra.reproduction.plan import Data, Experiment, benchmark

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FIGURES = {
    "Pair F1": ("pair", "f1"),
    "Aspect F1": ("aspect", "f1"),
    "Expression F1": ("expression", "f1"),
}
NOTE = (
    "The paper's figures are recalled and unverified. `shared` is the test sentences in which two "
    "pairs share a term. Variants named `minilm` use all-MiniLM-L6-v2, and the others "
    "bert-base-uncased."
)
_UNSCORED: dict[str, Part] = {"aspects": "expression", "expressions": "aspect"}


def on_all_data(headline: Experiment) -> Experiment:
    """With no dev texts held out, as in both authors' logs. The threshold then stays at 0.5."""
    return replace(headline, variant="all-data", headline=False, whole=True)


def load_pairs(name: str) -> Data:
    """A benchmark on which only true pairs choose the epoch and count as pairs.

    Where it also marks terms without a partner, those train the model, and the test sets
    `aspects` and `expressions` score every term.
    """
    train, dev, tests = benchmark(name)
    test = _pairs_only(tests["test"])
    scored = {"test": test, "shared": [record for record in test if _shares_a_term(record)]}
    if any(not (o.aspect and o.expression) for record in tests["test"] for o in record.opinions):
        for title, other in _UNSCORED.items():
            scored[title] = [replace(r, unlabelled=r.unlabelled | {other}) for r in tests["test"]]
    return Data(train, _pairs_only(dev), scored)


def _pairs_only(records: Sequence[Result]) -> list[Result]:
    return [
        replace(r, opinions=[o for o in r.opinions if o.aspect and o.expression], convention="aste")
        for r in records
    ]


def _shares_a_term(record: Result) -> bool:
    pairs = {(opinion.aspect, opinion.expression) for opinion in record.opinions}
    return any(len(set(terms)) < len(pairs) for terms in zip(*pairs, strict=True))

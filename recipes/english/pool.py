"""The training pool: public sets under their own conventions, and our sentences under ours."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from aspectra.corpora.catalogue import catalogue, load_benchmark, splits
from aspectra.corpora.leakage import HeldOut, reduced
from aspectra.records import Result
from aspectra.runtime.span import DEFAULT_CONVENTION
from recipes.english import labels
from recipes.english.augment import Augmenter

ASTE = [f"aste-v2/{name}" for name in ("14res", "14lap", "15res", "16res")]
PUBLIC = {
    "aste": ASTE,
    "dmaste": [f"dmaste/{name}" for name in ("beauty", "electronics", "fashion", "home")],
    "memd": [f"memd/{name}" for name in ("books", "clothing", "hotel", "laptop", "restaurant")],
    "semeval": ["semeval/14rest", "semeval/14laptop"],
    "mams": ["mams/atsa"],
}
"""The benchmarks whose train files teach each convention."""

MORE_ASTE = "aste+"
"""More restaurant sentences for the `aste` convention, whose own few are soon memorised."""

SELECTED_ON = ["aste-v2/14res", "aste-v2/14lap"]
REPORTED = ("aste-v2/", "dmaste/", "memd/", "semeval/14", "mams/atsa", "arts/", "acos/", "asqp/")


@dataclass
class Pool:
    train: dict[str, list[Result]]
    """By convention."""
    dev: list[Result]

    def draw(self, shares: dict[str, float], seed: str) -> list[Result]:
        """An epoch: each convention's records `share` times over, with ours augmented."""
        random = Random(seed)
        epoch = []
        for convention, share in shares.items():
            records = self.train[convention]
            drawn = records * int(share) + random.sample(records, round(share % 1 * len(records)))
            if convention == DEFAULT_CONVENTION:
                drawn = list(map(Augmenter(records, random), drawn))
            epoch += drawn
        return epoch


def gather(reviews: Path, work: Path, exclude: Iterable[str] = ()) -> Pool:
    """The pool, less `exclude` and every text that is reported or selected on."""
    dev = labels.load("dev", reviews, work) + _public(SELECTED_ON, "dev")
    reported = [name for name in catalogue() if name.startswith(REPORTED)]
    protected = [*dev, *labels.load("test", reviews, work), *_public(reported, "test")]
    protected += [
        record for split in splits("opener/en") for record in load_benchmark("opener/en", split)
    ]
    held_out = HeldOut([*exclude, *(record.text for record in protected)])
    sources = {DEFAULT_CONVENTION: labels.load("train", reviews, work)}
    sources |= {convention: _public(names, "train") for convention, names in PUBLIC.items()}
    sources[MORE_ASTE] = labels.relabelled("aste", [*sources["memd"], *sources["mams"]])
    train = {}
    for convention, records in sources.items():
        distinct = {reduced(r.text) or r.text: r for r in records if r.text not in held_out}
        train[convention] = [
            _for_pool(record, convention.rstrip("+")) for record in distinct.values()
        ]
    return Pool(train, dev)


def _public(names: Sequence[str], split: str) -> list[Result]:
    return [record for name in names for record in load_benchmark(name, split)]


def _for_pool(record: Result, convention: str) -> Result:
    """Categories go: each domain has its own, and the bundled model gives none."""
    opinions = [replace(opinion, category=None) for opinion in record.opinions]
    return replace(record, opinions=opinions, convention=convention)

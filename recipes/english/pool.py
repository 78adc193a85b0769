"""The training pool: public sets under their own conventions, and our sentences under ours."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import floor
from pathlib import Path
from random import Random

from aspectra.corpora.catalogue import catalogue, load_benchmark, splits
from aspectra.corpora.leakage import HeldOut, reduced
from aspectra.records import Result
from aspectra.runtime.span import DEFAULT_CONVENTION
from recipes.english import labels
from recipes.english.augment import Augmenter
from recipes.english.contrast import Contraster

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
"""More sentences for the `aste` convention, whose own few are soon memorised."""
CONTRASTS = "contrasts"
"""SemEval's sentences with a verdict flipped or others added, drawn afresh each time."""

SELECTED_ON = ["aste-v2/14res", "aste-v2/14lap"]
CONSULTED = ["dmaste/book", "dmaste/grocery", "mams/atsa"]
"""Dev sets that are only looked at to compare one stage with another."""
REPORTED = ("aste-v2/", "dmaste/", "memd/", "semeval/14", "mams/atsa", "arts/", "acos/", "asqp/")


@dataclass
class Pool:
    train: dict[str, list[Result]]
    """By source, which is mostly a convention."""
    dev: list[Result]
    held_out: HeldOut
    """What no stage may learn from."""

    @property
    def records(self) -> list[Result]:
        return [record for records in self.train.values() for record in records]

    def draw(self, passes: Mapping[str, float], done: float, seed: str) -> list[Result]:
        """An epoch, with ours augmented. Each source goes on from where `done` such epochs end."""
        random = Random(seed)
        epoch = []
        for source, share in passes.items():
            records = self.train[source]
            drawn = [r for r in records for _ in range(_turns(r, done * share, share))]
            if source == DEFAULT_CONVENTION:
                drawn = list(map(Augmenter(records, random), drawn))
            elif source == CONTRASTS:
                drawn = list(map(Contraster(self.train["aste"], random), drawn))
            epoch += drawn
        return epoch


def _turns(record: Result, start: float, passes: float) -> int:
    """How often a record comes up. Each has a fixed place in a pass, so all come once first."""
    place = int(labels.key(record.text), 16) / 16**16
    return floor(start + passes - place) - floor(start - place)


def gather(reviews: Path, work: Path, exclude: Iterable[str] = ()) -> Pool:
    """The pool, less `exclude` and every text that is reported or selected on."""
    dev = labels.load("dev", reviews, work) + _public(SELECTED_ON, "dev")
    reported = [name for name in catalogue() if name.startswith(REPORTED)]
    protected = [*dev, *labels.load("test", reviews, work), *_public(reported, "test")]
    protected += _public(CONSULTED, "dev")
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
    judged = [record for record in train["aste"] + train["semeval"] if record.opinions]
    train[CONTRASTS] = [_for_pool(record, "semeval") for record in judged]
    return Pool(train, dev, held_out)


def _public(names: Sequence[str], split: str) -> list[Result]:
    return [record for name in names for record in load_benchmark(name, split)]


def _for_pool(record: Result, convention: str) -> Result:
    """Categories go: each domain has its own, and the bundled model gives none."""
    opinions = [replace(opinion, category=None) for opinion in record.opinions]
    return replace(record, opinions=opinions, convention=convention)

"""What a paper ran: its sets, variants and published figures."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aspectra.corpora.catalogue import load_benchmark, splits
from aspectra.corpora.splits import hold_out
from aspectra.errors import AspectraError, did_you_mean
from aspectra.records import Result


class Data(NamedTuple):
    train: Sequence[Result]
    dev: Sequence[Result]
    tests: Mapping[str, Sequence[Result]]
    """By name. The one called "test" is the paper's main test set."""


def benchmark(name: str) -> Data:
    """Every split of a benchmark. Where it has no dev split, a tenth of train is held out."""
    parts = {split: load_benchmark(name, split) for split in splits(name)}
    train = parts.pop("train")
    train, dev = (train, parts.pop("dev")) if "dev" in parts else hold_out(train)
    return Data(train, dev, parts)


@dataclass(frozen=True)
class Experiment:
    """One variant of the model on one set."""

    set: str
    variant: str
    minutes: float
    """A rough cost of one seed on one core, which orders the runs."""
    config: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the family's default configuration."""
    schedule: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the schedule that the model asks for."""
    seeds: tuple[int, ...] = (1, 2, 3)
    headline: bool = False
    published: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """For each test set, the paper's figures in per cent, in the order of `Plan.figures`."""
    whole: bool = False
    """Train on the dev texts too, as a paper without dev data did. The last epoch then stays."""


@dataclass(frozen=True)
class Plan:
    family: str
    experiments: Sequence[Experiment]
    load: Callable[[str], Data]
    """The data of a set, given its name."""
    figures: Mapping[str, tuple[str, str]]
    """Each column's title with its task and metric. The first is the one that chooses epochs."""
    chosen_on_test: bool
    """Whether the paper chose its epoch on the test set. If so, that way is shown as well."""
    note: str = ""
    """What a reader of the tables must know, such as the vectors and parser used."""

    def runs(
        self,
        sets: Collection[str] = (),
        variants: Collection[str] = (),
        seeds: Collection[int] = (),
        headline: bool = False,
    ) -> list[tuple[Experiment, int]]:
        """The runs that pass the filters: headline ones first, then cheap ones and first seeds."""
        self._check("set", sets, [e.set for e in self.experiments])
        self._check("variant", variants, [e.variant for e in self.experiments])
        runs = [
            (e, seed)
            for e in self.experiments
            for seed in e.seeds
            if (not sets or e.set in sets)
            and (not variants or e.variant in variants)
            and (not seeds or seed in seeds)
            and (e.headline or not headline)
        ]
        if not runs:
            raise AspectraError(
                f"No run of {self.family} passes all these filters. "
                f"See its runs with: aspectra reproduce {self.family} --list"
            )
        return sorted(runs, key=_priority)

    def _check(self, kind: str, asked: Collection[str], known: Sequence[str]) -> None:
        for name in asked:
            if name not in known:
                raise AspectraError(
                    f"{self.family} has no {kind} {name!r}. It has: "
                    f"{', '.join(dict.fromkeys(known))}.{did_you_mean(name, known)}"
                )


def _priority(run: tuple[Experiment, int]) -> tuple[bool, float]:
    experiment, seed = run
    return not experiment.headline, experiment.minutes * (1 + experiment.seeds.index(seed))

"""The train and dev parts of a run, checked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from aspectra.corpora import check
from aspectra.corpora.catalogue import catalogue, is_benchmark, load_labels, splits
from aspectra.corpora.formats import from_records
from aspectra.corpora.notes import Labels, Note
from aspectra.corpora.splits import hold_out
from aspectra.errors import AspectraError
from aspectra.records import Result

Data = str | PathLike[str] | Iterable[Result | Mapping[str, Any]]
"""A labelled file, the name of a benchmark, or records."""

DEV_SHARE = 0.15
MAX_DEV = 500


@dataclass
class Parts:
    labels: Labels
    dev_labels: Labels | None
    """None when the dev part was held out of `labels`."""
    train: list[Result]
    dev: list[Result]
    credit: str

    def report(self, more: Iterable[Note], shown: int | None) -> Iterator[str]:
        yield from check.counts(self.labels)
        yield from check.findings([*self.labels.notes, *more], shown)
        if self.dev_labels:
            yield from check.counts(self.dev_labels)
            yield from check.findings(self.dev_labels.notes, shown)


def divide(data: Data, dev: Data | None) -> Parts:
    labels = _load(data, "train")
    credit = labels.name
    if isinstance(data, str | PathLike) and is_benchmark(name := str(data)):
        credit = f"{name} ({catalogue()[name].authors}; terms: {catalogue()[name].terms})"
        dev = name if dev is None and "dev" in splits(name) else dev
    if not any(record.opinions for record in labels.records):
        raise AspectraError(f"{labels.name} has no opinions to learn from. Label some texts first.")
    dev_labels = None if dev is None else _load(dev, "dev")
    if dev_labels:
        pool, held_out = labels.records, dev_labels.records
    else:
        pool, held_out = hold_out(labels.records, min(DEV_SHARE, MAX_DEV / len(labels.records)))
    train, overlap = check.without_overlap(pool, held_out)
    if not any(record.opinions for record in train):
        if dev_labels:
            raise AspectraError(
                f"Every labelled text of {labels.name} is in the dev data too. Give other dev "
                "data, or none to have a part held out."
            )
        train, held_out, overlap = labels.records, [], []  # too few to spare any
    labels.notes += [*check.duplicates(labels.records), *overlap]
    return Parts(labels, dev_labels, train, held_out, credit)


def _load(data: Data, split: str) -> Labels:
    if isinstance(data, str | PathLike):
        return load_labels(data if isinstance(data, str) else Path(data), split)
    return from_records(data, f"the {split} records")

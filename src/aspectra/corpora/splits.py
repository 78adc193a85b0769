"""Dev data for a set that comes without any."""

from collections.abc import Sequence
from random import Random

from aspectra.corpora.leakage import reduced
from aspectra.records import Result


def hold_out(
    records: Sequence[Result], share: float = 0.1, seed: int = 0
) -> tuple[list[Result], list[Result]]:
    """Train and dev parts. Copies of a text stay on one side, and a lone text stays in train."""
    keys = [reduced(record.text) for record in records]
    distinct = list(dict.fromkeys(keys))
    n_dev = min(max(round(share * len(distinct)), 1), len(distinct) - 1)
    dev = set(Random(seed).sample(distinct, max(n_dev, 0)))
    pairs = list(zip(records, keys, strict=True))
    return [r for r, key in pairs if key not in dev], [r for r, key in pairs if key in dev]

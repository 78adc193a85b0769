"""Check labels before they are used, and say what was found."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from aspectra.corpora.leakage import HeldOut
from aspectra.corpora.notes import HEADINGS, Labels, Note, quoted, rows_of
from aspectra.records import PARTS, Result

SHOWN = 5
"""Notes of each kind that a summary spells out. The others are listed by row."""


def duplicates(records: Sequence[Result]) -> Iterator[Note]:
    """Every copy is kept, and a held-out part takes all of a text's copies or none."""
    first: dict[str, Result] = {}
    for record in records:
        earlier = first.setdefault(record.text, record)
        if earlier is not record:
            how = "the same" if _labels(earlier) == _labels(record) else "different"
            message = f"{quoted(record.text)} repeats row {earlier.row}, with {how} labels"
            yield Note("duplicate", record.row or 0, message)


def _labels(record: Result) -> set[object]:
    return {(o.aspect, o.expression, o.polarity, o.category) for o in record.opinions}


def without_overlap(
    train: Sequence[Result], dev: Sequence[Result]
) -> tuple[list[Result], list[Note]]:
    """The training records that would not flatter the dev score, and a note for each other."""
    held_out = HeldOut(record.text for record in dev)
    kept, notes = [], []
    for record in train:
        if record.text in held_out:
            notes.append(Note("overlap", record.row or 0, quoted(record.text)))
        else:
            kept.append(record)
    return kept, notes


def counts(labels: Labels) -> Iterator[str]:
    opinions = [opinion for record in labels.records for opinion in record.opinions]
    plain = sum(not record.opinions for record in labels.records)
    yield (
        f"{labels.name}: {len(labels.records):,} texts ({plain:,} without an opinion), "
        f"{len(opinions):,} opinions"
    )
    implicit = (
        part
        for o in opinions
        for part, span in (("aspect", o.aspect), ("expression", o.expression))
        if span is None and part not in o.unlabelled
    )
    tallies: dict[str, Iterable[str | None]] = {
        "polarity": (o.polarity for o in opinions),
        "implicit": implicit,
        "unlabelled": (part for o in opinions for part in PARTS if part in o.unlabelled),
        "categories": (o.category for o in opinions),
    }
    for title, values in tallies.items():
        if tally := Counter(filter(None, values)):
            shown = [f"{name} {count:,}" for name, count in tally.most_common(12)]
            more = [f"and {len(tally) - 12} more"] if len(tally) > 12 else []
            yield f"  {title}: {', '.join(shown + more)}"


def findings(notes: Sequence[Note], shown: int | None = SHOWN) -> Iterator[str]:
    """The notes by kind, gravest first. Each row is named, however many there are."""
    for kind, heading in HEADINGS.items():
        if own := sorted((n for n in notes if n.kind == kind), key=lambda note: note.row):
            yield f"  {heading}: {len(own):,}"
            yield from (f"    {note}" for note in own[:shown])
            if rest := own[shown:] if shown is not None else []:
                yield f"    and in rows {', '.join(rows_of(rest))}"

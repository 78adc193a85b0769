"""`aspectra evaluate`."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from aspectra.errors import AspectraError
from aspectra.records import Opinion, Result

if TYPE_CHECKING:
    from aspectra.analyzer import Analyzer
    from aspectra.mistakes import Mistake

_CONTEXT = 70  # characters on each side of a mistake


def evaluate(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="A labelled file, or the name of a benchmark.")
    ],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model folder; else the bundled model.")
    ] = None,
    convention: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Follow these labelling rules, not the data's own."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The split of a benchmark; else test.")
    ] = None,
    examples: Annotated[
        int, typer.Option(metavar="N", min=0, help="Examples to show of each kind of error.")
    ] = 3,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the scores.")] = False,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu or cuda.")] = "cpu",
) -> None:
    """Score a model on labelled data, and show what it gets wrong."""
    from aspectra.analyzer import load
    from aspectra.corpora import check
    from aspectra.corpora.catalogue import load_split
    from aspectra.evaluation import assess, score_table

    labels = load_split(data, split, "test")
    analyzer = load(model, convention=convention, device=device)
    records = [replace(r, convention=convention or r.convention) for r in labels.records]
    remarks = [*check.counts(labels), *check.findings(labels.notes), *_remarks(analyzer, records)]
    print(*remarks, sep="\n", file=sys.stderr if as_json else sys.stdout)
    scores, mistakes = assess(analyzer.predictor, records)
    if not scores:
        raise AspectraError(
            f"A {analyzer.family} model predicts nothing that {labels.name} labels. "
            "Give data of the kind that it was trained on."
        )
    if as_json:
        print(json.dumps(scores))
    else:
        print("", *score_table(scores), *_errors(mistakes, examples), sep="\n")


def _remarks(analyzer: Analyzer, records: Sequence[Result]) -> Iterator[str]:
    """The rules that the model follows, and what its scores leave out."""
    from aspectra.runtime.tasks import Classifier

    if known := analyzer.conventions:
        for name in dict.fromkeys(record.convention for record in records):
            if name in known:
                yield f"Convention: {name}"
            else:
                lack = f"; it has no {name!r}" if name else ""
                yield f"Convention: {known[0]}, the model's default{lack}"
    if isinstance(classifier := analyzer.predictor, Classifier):
        polar = [opinion for record in records for opinion in record.opinions if opinion.polarity]
        if (asked := sum(map(classifier.covers, polar))) < len(polar):
            yield f"Polarity is scored on the {asked:,} of {len(polar):,} labels it can be asked."


def _errors(mistakes: Sequence[Mistake], examples: int) -> Iterator[str]:
    from aspectra.mistakes import Kind

    counts = Counter(mistake.kind for mistake in mistakes)
    if not counts:
        yield "\nNo errors."
    for kind in (kind for kind in get_args(Kind) if counts[kind]):
        yield f"\n{kind}: {counts[kind]:,}"
        for _, record, wanted, found in [m for m in mistakes if m.kind == kind][:examples]:
            at = min(opinion.start for opinion in (wanted, found) if opinion)
            start, end = max(at - _CONTEXT, 0), at + 2 * _CONTEXT
            shown = f"{'…' * bool(start)}{record.text[start:end]}{'…' * (end < len(record.text))}"
            yield f"  row {record.row}: {shown!r}"
            for side, opinion in (("labelled", wanted), ("found", found)):
                if opinion:
                    yield f"    {side + ':':10}{_described(opinion)}"


def _described(opinion: Opinion) -> str:
    spans = {"aspect": opinion.aspect, "expression": opinion.expression}
    parts = [
        repr(span.text) if span else "(implicit)"
        for part, span in spans.items()
        if part not in opinion.unlabelled
    ]
    return " / ".join(filter(None, [*parts, opinion.category, opinion.polarity]))

"""`aspectra convert`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from aspectra.errors import AspectraError
from aspectra.records import Result


def convert(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA", help="Labels, results, a benchmark's name, or reviews to pre-annotate."
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl or .json file.")
    ],
    to: Annotated[
        Literal["aspectra", "label-studio", "doccano"] | None,
        typer.Option(help="By default aspectra for .jsonl, and label-studio for .json."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The split of a benchmark; else train.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Pre-annotate with this model.")
    ] = None,
    text_column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The text of reviews to pre-annotate.")
    ] = None,
) -> None:
    """Write labels as Aspectra's JSON Lines, or for Label Studio or doccano."""
    from aspectra.corpora import check
    from aspectra.corpora.catalogue import load_split
    from aspectra.corpora.notes import Labels, NoLabelsError
    from aspectra.corpora.writers import Format, config_path, write_labels

    if output.suffix.lower() not in (".jsonl", ".ndjson", ".json") or output.is_dir():
        raise AspectraError(f"Cannot write labels to {output}. Name a .jsonl or .json file.")
    kind = Format(to or ("label-studio" if output.suffix.lower() == ".json" else "aspectra"))
    written = [output, config_path(output)] if kind is Format.LABEL_STUDIO else [output]
    if Path(data).exists() and any(path.exists() and path.samefile(data) for path in written):
        raise AspectraError(f"Writing {output} would replace the input. Give -o another name.")
    try:
        labels = load_split(data, split, "train")
    except NoLabelsError:
        if kind is Format.ASPECTRA and model is None:
            raise  # predictions that nobody asked for would pass for the file's labels
        labels = Labels(Path(data).name, _predicted(data, model, text_column or []))
        print(f"{labels.name} has no labels, so these are the model's predictions.")
    else:
        if model or text_column:
            raise AspectraError(f"{data} has labels already. Drop --model and --text-column.")
    notes = [*labels.notes, *check.duplicates(labels.records)]
    notes += write_labels(labels.records, output, kind)
    print(*check.counts(labels), *check.findings(notes), sep="\n")
    print(f"Wrote {' and '.join(map(str, written))}.")


def _predicted(path: str, model: Path | None, text_columns: list[str]) -> list[Result]:
    from aspectra.analyzer import load
    from aspectra.tables import Layout, read_reviews

    reviews = read_reviews(path, Layout(text=text_columns))
    return list(load(model).analyze_records(review.record for review in reviews))

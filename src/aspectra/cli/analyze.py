"""`aspectra analyze`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from aspectra.errors import AspectraError

_COLUMNS, _MODEL = "Reading the file", "Model"


def _column(text: str) -> Any:
    return typer.Option(metavar="NAME", help=text, rich_help_panel=_COLUMNS)


def _reading(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=_COLUMNS)


def _model(text: str, metavar: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=_MODEL)


def analyze(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, XLSX, JSON, JSON Lines, Parquet or text, perhaps gzipped, "
            "or a folder of them. With - or none, standard input.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Results as .jsonl, .csv, .xlsx or .parquet; - for JSON Lines on standard output.",
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a report as one web page.")
    ] = None,
    themes: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Sort opinions into your own themes.")
    ] = None,
    save_themes: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Save the themes that were found.")
    ] = None,
    aspects: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Give only the opinions on these aspects."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Copy a column to the results. Can repeat."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Compare by a column, and keep it. Can repeat."),
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    text_column: Annotated[list[str] | None, _column("The review text. Can repeat.")] = None,
    title_column: Annotated[str | None, _column("The review's title, or 'none'.")] = None,
    rating_column: Annotated[str | None, _column("The rating, or 'none'.")] = None,
    date_column: Annotated[str | None, _column("The date, or 'none'.")] = None,
    id_column: Annotated[str | None, _column("The review's id, or 'none'.")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, _reading("Whether 03/04/2024 has the day or month first.")
    ] = None,
    sheet: Annotated[str | None, _column("The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, _column("The encoding of a text file, such as cp1250.")] = None,
    format: Annotated[
        Literal["csv", "json", "jsonl", "text"] | None,
        _reading("The kind of a text file; 'text' is a review a line."),
    ] = None,
    model: Annotated[Path | None, _model("A model folder; else the bundled model.", "DIR")] = None,
    classifier: Annotated[Path | None, _model("A second model, for polarities.", "DIR")] = None,
    convention: Annotated[str | None, _model("Follow a benchmark's labelling.", "NAME")] = None,
    device: Annotated[str, _model("cpu or cuda.", "NAME")] = "cpu",
    engine: Annotated[
        Literal["local", "ray"], _model("local, or ray for a Ray cluster.", "NAME")
    ] = "local",
) -> None:
    """Find the opinions in a file of reviews. With no -o or --report, print a summary."""
    from aspectra.cli.progress import Progress
    from aspectra.jobs import Model, Outputs, run
    from aspectra.tables import Layout

    if file is None and sys.stdin.isatty():
        raise AspectraError("Name a file of reviews, such as: aspectra analyze reviews.csv")
    to_stdout = output == Path("-")
    named = aspects and [n.strip() for listed in aspects for n in listed.strip(", ").split(",")]
    outputs = Outputs(
        results=None if to_stdout else output,
        report=report,
        themes=save_themes,
        by=by or (),
        summary=not output and not report,
    )
    layout = Layout(
        text=text_column or (),
        title=title_column,
        rating=rating_column,
        date=date_column,
        id=id_column,
        keep=keep or (),
        date_order=date_order,
        sheet=sheet,
        encoding=encoding,
        format=format,
    )
    chosen = Model(model, themes, named or None, classifier, convention, device)
    with Progress(quiet=quiet, echo=sys.stdout.buffer if to_stdout else None) as progress:
        summary = run(file or Path("-"), outputs, layout, chosen, observer=progress, engine=engine)
        if outputs.files:
            progress.say(f"Wrote {', '.join(map(str, outputs.files))}.")
    if summary and outputs.summary:
        from aspectra.report import print_summary

        print_summary(summary)

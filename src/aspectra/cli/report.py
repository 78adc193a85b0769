"""`aspectra report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="A file that 'aspectra analyze -o' wrote.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.html", help="Where to write the report."),
    ] = None,
    themes: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Sort opinions into your own themes.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Compare by a column of the results. Can repeat."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The model that made the results, for its language."),
    ] = None,
    save_themes: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Save the report's themes to edit.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The report's heading.")] = None,
) -> None:
    """Make a report from saved results, without analysing again. With no -o, print a summary."""
    from aspectra.jobs import Outputs
    from aspectra.report import print_summary, summarize, write_report
    from aspectra.tables import read_results
    from aspectra.themes import write_themes

    outputs = Outputs(report=output, themes=save_themes)
    outputs.check(path for path in (results, themes) if path)
    summary = summarize(read_results(results), themes=themes, by=by or (), model=model)
    if save_themes:
        write_themes(summary.descriptions, save_themes)
    if output:
        write_report(summary, output, title=title)
    else:
        print_summary(summary)
    if outputs.files:
        typer.echo(f"Wrote {', '.join(map(str, outputs.files))}.", err=True)

"""`aspectra reproduce`: run a paper's experiments."""

from pathlib import Path
from typing import Annotated

import typer

from aspectra.errors import require


def reproduce(
    family: Annotated[str, typer.Argument(help="gcae, bigcn, rgat, sdrn or synfue.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the results and their tables.")
    ] = Path("runs/results"),
    sets: Annotated[list[str] | None, typer.Option("--set", help="Only these sets.")] = None,
    variants: Annotated[
        list[str] | None, typer.Option("--variant", help="Only these variants.")
    ] = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help="Only these seeds.")] = None,
    headline: Annotated[bool, typer.Option("--headline", help="Only the main rows.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Repeat finished runs too.")] = False,
    list_only: Annotated[
        bool, typer.Option("--list", help="List the runs still to make, with their rough cost.")
    ] = False,
    tables: Annotated[
        bool, typer.Option("--tables", help="Only write the tables from the results so far.")
    ] = False,
    keep: Annotated[Path | None, typer.Option(help="Save each model under this folder.")] = None,
    device: Annotated[str, typer.Option(help="cpu, cuda or auto.")] = "auto",
) -> None:
    """Run a paper's sets and ablations. Stop at any time; the same command goes on."""
    from aspectra.reproduction import find_plan
    from aspectra.reproduction.results import read_outcomes
    from aspectra.reproduction.tables import results_file, write_tables

    plan = find_plan(family)
    done = {outcome.key for outcome in read_outcomes(results_file(plan, output))}
    runs = [
        (experiment, seed)
        for experiment, seed in plan.runs(sets or (), variants or (), seeds or (), headline)
        if again or (experiment.set, experiment.variant, seed) not in done
    ]
    if list_only:
        for e, seed in runs:
            typer.echo(f"--set {e.set} --variant {e.variant} --seed {seed}  # {e.minutes:.1f} min")
    if not tables:
        minutes = sum(experiment.minutes for experiment, _ in runs)
        typer.echo(f"Runs to make: {len(runs)}, or about {minutes:.0f} minutes on one core.")
    if list_only:
        return
    if runs and not tables:
        require("train", "torch", "transformers")
        from aspectra.reproduction import runner

        title, (task, metric) = next(iter(plan.figures.items()))
        for outcome in runner.reproduce(plan, runs, output, device, keep):
            typer.echo(
                f"{outcome.set}, {outcome.variant}, seed {outcome.seed}: "
                f"{title} {outcome.scores['test'][task][metric]:.1%} at epoch {outcome.epoch}"
            )
    typer.echo(f"The tables are in {write_tables(plan, output)}.")

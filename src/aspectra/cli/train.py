"""`aspectra train`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from aspectra.errors import AspectraError


def train(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="A labelled file, or the name of a benchmark.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ] = None,
    family: Annotated[
        str, typer.Option(metavar="NAME", help="span, gcae, bigcn, rgat, sdrn or synfue.")
    ] = "span",
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Train a new model on this encoder or word vectors."),
    ] = None,
    base: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fine-tune this model, not the bundled one.")
    ] = None,
    dev: Annotated[
        str | None, typer.Option(metavar="DATA", help="Score on this, not on a held-out part.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The labels' language; else detected.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="Passes over the data.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For a repeatable run.")] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], typer.Option(help="Where to train.")
    ] = "auto",
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="A setting of the family or schedule. Can repeat."
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="List all that the check of the labels finds, and stop.")
    ] = False,
) -> None:
    """Train a model on your labels. With no options, fine-tune the bundled one."""
    from aspectra import training

    chosen = dict(map(_setting, settings or ()))
    if check:
        training.check(
            data,
            family=family,
            encoder=encoder,
            dev=dev,
            settings=chosen,
            base=base,
            language=language,
        )
        return
    if output is None:
        raise AspectraError("Name the folder to write with -o, such as: -o mine")
    training.train(
        data,
        output,
        family=family,
        encoder=encoder,
        dev=dev,
        epochs=epochs,
        seed=seed,
        device=device,
        settings=chosen,
        base=base,
        language=language,
    )


def _setting(pair: str) -> tuple[str, object]:
    """The value is JSON where it can be, and else a string."""
    key, equals, value = (part.strip() for part in pair.partition("="))
    if not equals:
        raise AspectraError(f"--set takes KEY=VALUE, such as batch_size=8, and not {pair!r}.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value

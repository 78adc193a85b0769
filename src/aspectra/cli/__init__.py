"""The command line: a thin shell over the library, with a module for each command."""

import sys
from importlib import import_module

import typer

from aspectra.errors import AspectraError

COMMANDS = ("analyze", "report", "train", "evaluate", "convert", "reproduce", "serve")

app = typer.Typer(
    help="Find what reviews praise and what they complain about.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"{__name__}.{_name}"), _name))


def main() -> None:
    try:
        app()
    except (AspectraError, OSError) as error:
        sys.exit(f"aspectra: {error}")

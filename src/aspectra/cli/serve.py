"""`aspectra serve`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from aspectra.errors import require

API_KEY = "ASPECTRA_API_KEY"


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="A model folder.")] = None,
    classifier: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A second model, for polarities.")
    ] = None,
    themes: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Sort opinions into your own themes.")
    ] = None,
    device: Annotated[str, typer.Option(metavar="NAME", help="cpu or cuda.")] = "cpu",
) -> None:
    """Answer over HTTP. Set ASPECTRA_API_KEY to require a key."""
    require("serve", "fastapi", "uvicorn", "prometheus_client")
    import uvicorn

    from aspectra.jobs import Model
    from aspectra.server import create_app

    api_key = os.environ.get(API_KEY)
    app = create_app(Model(model, themes, classifier=classifier, device=device), api_key=api_key)
    # No access log: a query string can hold a file's name, and /metrics has the counts.
    uvicorn.run(app, host=host, port=port, access_log=False)

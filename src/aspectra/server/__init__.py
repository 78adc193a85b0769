"""The HTTP service: a thin shell over the library. It needs the `serve` extra."""

from aspectra.server.app import create_app
from aspectra.server.guard import Limits

__all__ = ["Limits", "create_app"]

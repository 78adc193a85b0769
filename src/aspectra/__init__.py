"""Aspect-based sentiment analysis: reviews in, opinions out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aspectra.analyzer import Analyzer, load
from aspectra.errors import AspectraError
from aspectra.records import Opinion, Result, Span

if TYPE_CHECKING:
    from aspectra.report import Summary, print_summary, summarize, write_report
    from aspectra.tables import read_results, to_columns, to_rows, write_results
    from aspectra.themes import read_themes, write_themes

__all__ = [
    "Analyzer",
    "AspectraError",
    "Opinion",
    "Result",
    "Span",
    "Summary",
    "load",
    "print_summary",
    "read_results",
    "read_themes",
    "summarize",
    "to_columns",
    "to_rows",
    "write_report",
    "write_results",
    "write_themes",
]

# Imported at first use, so that a program that only analyses does not wait for them.
_LAZY = {
    "report": ("Summary", "print_summary", "summarize", "write_report"),
    "tables": ("read_results", "to_columns", "to_rows", "write_results"),
    "themes": ("read_themes", "write_themes"),
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> Any:
        for package, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{package}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""The top complaints and praise, for a terminal."""

import re
from typing import IO

from aspectra.report import wording
from aspectra.report.reviews import SIDES
from aspectra.report.summary import COUNTS, Summary

# Control characters start escape sequences; the others reorder the rest of the line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOURS = {"negative": "red", "positive": "blue"}


def print_summary(summary: Summary, file: IO[str] | None = None) -> None:
    """Print the top complaints and praise, and what became of every row, to standard output."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(file=file)

    def plain(text: str, style: str = "") -> Text:
        """Rich reads no markup in a Text."""
        printable = _UNSAFE.sub("", text).encode(console.encoding, "replace")
        return Text(printable.decode(console.encoding), style=style)

    console.print(plain(wording.scope(summary), "bold"))
    for sentence in wording.headlines(summary):
        console.print(plain("".join(map(str, sentence))))
    for side in SIDES:
        top = summary.top(side) or summary.unthemed(side)  # a few reviews make no theme
        if not top:
            continue
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        table.add_column(f"Top {COUNTS[side]}", style=f"bold {_COLOURS[side]}", min_width=14)
        table.add_column("Reviews", justify="right")
        table.add_column("Share", justify="right")
        table.add_column("In their words", overflow="fold")
        for line in top:
            phrases = ", ".join(f'"{phrase}"' for phrase in line["phrases"][:2])
            share = wording.percent(line["share"])
            theme = plain(line["theme"] or "No theme")
            table.add_row(theme, f"{line['reviews']:,}", share, plain(phrases))
        console.print()
        console.print(table)
    console.print()
    for sentence in wording.findings(summary):
        console.print(plain("".join(map(str, sentence))))
    console.print(plain(wording.accounts(summary), "dim"))

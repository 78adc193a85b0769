"""What reading and checking labels finds out about them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from aspectra.errors import AspectraError
from aspectra.records import Result

Kind = Literal[
    "refused", "unusable", "skipped", "adjusted", "mended", "doubtful", "duplicate", "overlap"
]

HEADINGS: dict[Kind, str] = {
    "refused": "Rows that cannot be read",
    "unusable": "Labels that cannot be used",
    "skipped": "Rows left out",
    "adjusted": "Labels that the model learns in part",
    "mended": "Offsets mended",
    "doubtful": "Labels whose place is in doubt",
    "duplicate": "Repeated texts",
    "overlap": "Left out of training, since the dev data has them too",
}
"""Every kind of note, the gravest first."""


@dataclass(frozen=True, slots=True)
class Note:
    kind: Kind
    row: int
    """The line, spreadsheet row or item of the file, from 1."""
    message: str

    def __str__(self) -> str:
        return f"row {self.row}: {self.message}"


@dataclass(slots=True)
class Labels:
    """Labelled records, each with its row, and all that was mended or left out on the way."""

    name: str
    records: list[Result]
    notes: list[Note] = field(default_factory=list)


class NoLabelsError(AspectraError):
    """The file is readable, but nothing in it is a label."""


def quoted(value: object, limit: int = 50) -> str:
    """A value as a message shows it."""
    shown = repr(value)
    return shown if len(shown) <= limit + 2 else f"{shown[:limit]}…{shown[-1]}"


def rows_of(notes: Iterable[Note]) -> list[str]:
    return [str(row) for row in dict.fromkeys(note.row for note in notes)]

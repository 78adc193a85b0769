"""A folder of exports, read as one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.tables.columns import Layout
from aspectra.tables.reviews import Review, Reviews

SOURCE_FILE, SOURCE_ROW = "source_file", "source_row"


class ReviewFolder:
    """The files below a folder, in the order of their names. It stands in for `Reviews`.

    Rows are numbered through the whole folder, and `meta` has each one's file and place in it.
    """

    def __init__(self, folder: Path, layout: Layout) -> None:
        self._folder = folder
        self._layout = replace(layout, keep=[name for name in layout.keep if name != SOURCE_FILE])
        self._names = [path.relative_to(folder) for path in _files(folder, set())]
        if not self._names:
            raise AspectraError(f"The folder {folder} has no files. Name a file or another folder.")
        self._notes: list[str] = []
        self._choices, self._stamps = [], []
        for name in self._names:  # a file that cannot be read stops the run before it begins
            reviews = self._open(name)
            self._choices.append(reviews.describe())
            self._stamps.append((name, reviews.stamp()))
            reviews.table.source.close()
        self._last = reviews

    def __iter__(self) -> Iterator[Review]:
        row = 0
        for name in self._names:
            reviews = self._open(name)
            for review in reviews:
                row += 1
                record = review.record
                meta = record.meta | {SOURCE_FILE: name.as_posix(), SOURCE_ROW: record.row}
                yield review._replace(record=replace(record, row=row, meta=meta))
            self._notes += (f"{name}: {note}" for note in reviews.notes())

    def key(self, column: str) -> str:
        return column if column == SOURCE_FILE else self._last.key(column)

    def count(self) -> int:
        return sum(self._open(name).count() or 0 for name in self._names)

    def describe(self) -> str:
        return "\n".join(self._choices)

    def notes(self) -> list[str]:
        return self._notes

    def stamp(self) -> object:
        return self._stamps

    def _open(self, name: Path) -> Reviews:
        return Reviews(self._folder / name, self._layout)


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, and a folder that two of them lead to is read once."""
    seen.add(folder.resolve())
    for path in sorted(path for path in folder.iterdir() if not _is_hidden(path.name)):
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _files(path, seen)


def _is_hidden(name: str) -> bool:
    """Hidden files, Spark's markers and Excel's lock files are not exports."""
    return name.startswith((".", "~$")) or name == "_SUCCESS"

"""What `aspectra analyze` says on standard error while it works."""

import sys
import time
from collections import Counter
from typing import IO, Any, Self

from aspectra.jobs import Observer
from aspectra.records import Result
from aspectra.tables import ReviewFolder, Reviews
from aspectra.tables.results import to_line

_BAR_AFTER, _LINE_EVERY = 1.0, 15.0  # seconds
_STATUSES = {"empty": "empty", "unsupported_language": "in another language", "error": "in error"}


class Progress(Observer):
    """A bar in a terminal, and a line now and then in a log. `echo` gets each result."""

    def __init__(self, *, quiet: bool = False, echo: IO[bytes] | None = None) -> None:
        self._quiet, self._echo = quiet, echo
        self._draws = sys.stderr.isatty() and not quiet and not (echo and echo.isatty())
        self._bar: Any = None
        self._statuses: Counter[str] = Counter()
        self._rows = self._resumed = self._opinions = 0
        self._first_error = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def say(self, line: str) -> None:
        if not self._quiet:
            print(line, file=sys.stderr, flush=True)

    def opened(self, reviews: Reviews | ReviewFolder) -> None:
        self._reviews = reviews
        self._due = time.monotonic() + (_BAR_AFTER if self._draws else _LINE_EVERY)
        self.say(reviews.describe())

    def result(self, result: Result, resumed: bool) -> None:
        if self._echo:
            self._echo.write(to_line(result))
            self._echo.flush()
        if not resumed and self._rows == self._resumed > 0:
            self.say(f"Going on after row {self._resumed:,}, where an earlier run stopped.")
        self._rows += 1
        self._resumed += resumed
        self._statuses[result.status] += 1
        self._opinions += len(result.opinions)
        if result.error and not self._first_error:
            self._first_error = f"The first error is in row {result.row}: {result.error}."
        if self._bar is not None:
            self._bar.update()
        elif not resumed and time.monotonic() > self._due:
            self._show()

    def analysed(self) -> None:
        self.__exit__()
        rest = [f"{n:,} {words}" for key, words in _STATUSES.items() if (n := self._statuses[key])]
        self.say(
            f"{_counted(self._rows, 'row')}{' (' + ', '.join(rest) + ')' if rest else ''}, "
            f"{_counted(self._opinions, 'opinion')}."
        )
        for note in filter(None, [self._first_error, *self._reviews.notes()]):
            print(note, file=sys.stderr)  # not progress, so --quiet does not hide it

    def _show(self) -> None:
        if self._draws:
            from tqdm import tqdm

            total = self._reviews.count()  # only now, so that a short run does not pay for it
            self._bar = tqdm(
                total=total, initial=self._rows, unit=" rows", leave=False, smoothing=0
            )
        else:
            self._due = time.monotonic() + _LINE_EVERY
            self.say(f"{self._rows:,} rows so far")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

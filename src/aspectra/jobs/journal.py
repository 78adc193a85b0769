"""The results of a run so far, from which the same run can go on."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

from aspectra.errors import AspectraError
from aspectra.records import Result
from aspectra.tables import Review
from aspectra.tables.results import from_line, to_line

_RESULTS, _JOB = "results.jsonl", "job.txt"


class Journal:
    """A JSON Lines file in a folder of its own, which also takes the drafts of the outputs."""

    def __init__(self, folder: Path, file: IO[bytes]) -> None:
        self.folder = folder
        self.path = folder / _RESULTS
        self._file = file
        self.rest: Iterator[Review] = iter(())
        """After `replay`, the reviews that are still to be analysed."""

    def replay(self, reviews: Iterator[Review]) -> Iterator[Result]:
        """The saved results, for as long as they are whole and are those of `reviews`."""
        self.rest = reviews
        end = 0
        with self.path.open("rb") as saved:
            for line, review in zip(saved, reviews, strict=False):
                result = _result_of(review.record, line)
                if result is None:
                    self.rest = chain([review], reviews)
                    break
                end += len(line)
                yield result
        self._file.truncate(end)

    def add(self, result: Result) -> None:
        line = memoryview(to_line(result))
        while line:  # unbuffered, so a nearly full disk may take only a part
            line = line[self._file.write(line) :]


@contextmanager
def open_journal(folder: Path, job: str) -> Iterator[Journal]:
    """The journal of `job`, which stays if the block fails. That of another job is dropped."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    stamp = job.encode(errors="backslashreplace")
    with (folder / _RESULTS).open("ab", buffering=0) as file:
        _lock(file, folder)
        try:
            if not (folder / _JOB).exists() or (folder / _JOB).read_bytes() != stamp:
                file.truncate(0)
                (folder / _JOB).write_bytes(stamp)
            _clear_drafts(folder)
            yield Journal(folder, file)
        except BaseException:
            _clear_drafts(folder)
            if not file.seek(0, 2):
                shutil.rmtree(folder, ignore_errors=True)
            raise
        if sys.platform == "win32":  # which removes no open file
            file.close()
        shutil.rmtree(folder)


def _result_of(record: Result, line: bytes) -> Result | None:
    with suppress(ValueError, KeyError, TypeError):  # the last line before a crash
        result = from_line(line)
        same = (result.row, result.text, result.meta) == (record.row, record.text, record.meta)
        if same and line.endswith(b"\n"):
            return result
    return None


def _clear_drafts(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name not in (_RESULTS, _JOB):
            path.unlink()


def _lock(file: IO[bytes], folder: Path) -> None:
    """The system lets go of the lock when the process ends, however it does."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AspectraError(
                f"Another run is working in {folder}. Wait for it, or choose another output."
            ) from None
        except OSError:
            pass  # some network file systems have no locks

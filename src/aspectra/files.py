"""Writing that never leaves a half-written file or folder behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A free path beside `target` to write a file or folder at. On success it becomes `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.getpid()}.draft.{target.name}")
    old = target.with_name(f".{os.getpid()}.old.{target.name}")
    try:
        yield draft
        if draft.is_dir() and target.is_dir():  # a rename cannot replace a folder that has files
            target.rename(old)
        draft.replace(target)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)

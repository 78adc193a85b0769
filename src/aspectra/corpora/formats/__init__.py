"""Readers of labelled files. A file's format is recognised from its content."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from aspectra.corpora.formats import documents, lines, own, parsed, semeval
from aspectra.errors import AspectraError
from aspectra.records import PARTS, Result

Reader = Callable[[str], Iterable[Result]]


def read_labelled(path: Path) -> list[Result]:
    """The records of a labelled file in any supported format."""
    try:
        content = path.read_text(encoding="utf-8-sig")
        reader = _recognise(content)
        if reader is None:
            raise ValueError("its format is not one that docs/data.md lists")
        records = list(reader(content))
    except (OSError, ValueError, LookupError, TypeError, SyntaxError) as error:
        raise AspectraError(f"Cannot read labels from {path}: {error}") from error
    opinions = [opinion for record in records for opinion in record.opinions]
    never = frozenset(p for p in PARTS if opinions and all(p in o.unlabelled for o in opinions))
    return [replace(record, unlabelled=record.unlabelled | never) for record in records]


def _recognise(content: str) -> Reader | None:
    first = content.lstrip().partition("\n")[0]
    if reader := lines.recognise(content):
        return reader
    if first.startswith("<"):
        return semeval.read
    if first.startswith("{") and '"text"' in first:
        return own.read
    if first.startswith(("[", "{")):
        data = json.loads(content)
        keys = next(iter(data.values() if isinstance(data, dict) else data), {}).keys()
        readers = documents.READERS | parsed.READERS
        return next((reader for key, reader in readers.items() if key in keys), None)
    return None

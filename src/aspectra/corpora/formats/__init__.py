"""Readers of labelled files. A file's format is recognised from its content."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from aspectra.corpora.formats import (
    doccano,
    documents,
    items,
    label_studio,
    lines,
    own,
    parsed,
    semeval,
    sheet,
)
from aspectra.corpora.formats.common import numbered
from aspectra.corpora.formats.draft import Draft
from aspectra.corpora.notes import Labels, NoLabelsError, Note, rows_of
from aspectra.errors import AspectraError
from aspectra.records import PARTS, Result
from aspectra.tables.formats import parquet, workbook
from aspectra.tables.source import Source

_JSON = re.compile(r'\s*(?:(?:```|#|//).*\n)?(?:\[\s*)?\{\s*"')  # a stray first line is named
_XML = re.compile(r"\s*<(?:\?xml|sentences|Reviews)")
_LINE_END = re.compile(r"\r\n?")
_BENCHMARKS = documents.READERS | parsed.READERS


def read_labelled(path: Path) -> list[Result]:
    """The records of a labelled file in any supported format."""
    return _read(path).records


def read_labels(path: Path) -> Labels:
    """The records of a labelled file, each with its row, and what was mended or left out."""
    labels = _read(path)
    labels.records = [replace(r, row=r.row or n) for n, r in enumerate(labels.records, 1)]
    return labels


def from_records(records: Iterable[Result | Mapping[str, Any]], name: str) -> Labels:
    """Records that a program made, checked as those of a file are."""
    rows = (r.to_dict() if isinstance(r, Result) else r for r in records)
    return _collect(name, name, lambda: own.read(list(enumerate(rows, 1))))


def _read(path: Path) -> Labels:
    return _collect(path.name, str(path), lambda: _entries(path))


def _collect(name: str, path: str, read: Callable[[], Iterable[Result | Draft | Note]]) -> Labels:
    labels = Labels(name, [])
    spellings: set[str] = set()
    try:
        for entry in read():
            if isinstance(entry, Draft):
                labels.records.append(entry.record)
                labels.notes += entry.notes
                spellings |= entry.spellings
            elif isinstance(entry, Note):
                labels.notes.append(entry)
            else:
                labels.records.append(entry)
    except (ValueError, ParseError, RecursionError) as error:
        raise AspectraError(f"Cannot read labels from {path}: {error}.") from error
    _refuse_faults(path, labels, spellings)
    opinions = [opinion for record in labels.records for opinion in record.opinions]
    never = frozenset(p for p in PARTS if opinions and all(p in o.unlabelled for o in opinions))
    for record in labels.records:
        record.unlabelled |= never
    return labels


def _refuse_faults(path: str, labels: Labels, spellings: set[str]) -> None:
    if refused := [note for note in labels.notes if note.kind == "refused"]:
        others = rows_of(refused)[1:]
        more = f" More rows to mend: {', '.join(others[:20])}{', …' * (len(others) > 20)}"
        raise AspectraError(f"Cannot read labels from {path}: {refused[0]}.{more * bool(others)}")
    if {spelling.removesuffix(".0") for spelling in spellings} == {"0", "1"}:
        raise AspectraError(
            f"The polarities of {path} are 0 and 1, and 0 may mean negative or neutral. "
            "Write them as words, or as -1, 0 and 1."
        )
    if not labels.records:
        why = f" ({labels.notes[0]})" if labels.notes else ""
        raise NoLabelsError(f"{path} has no labelled texts{why}. docs/data.md shows the formats.")


def _entries(path: Path) -> Iterable[Result | Draft | Note]:
    source = Source(path)
    if source.head.startswith((parquet.MAGIC, *workbook.MAGIC)):
        source.close()
        return sheet.read(path)
    content = _LINE_END.sub("\n", "".join(source.text()))
    if _JSON.match(content):
        return _from_json(content) or sheet.read(path)
    if reader := lines.recognise(content):
        return numbered(reader(content))
    if _XML.match(content):
        return numbered(semeval.read(content))
    return sheet.read(path)


def _from_json(content: str) -> Iterable[Result | Draft | Note] | None:
    rows = items.parse(content)
    objects = [item for _, item in rows if isinstance(item, dict)]
    if len(objects) == 1 and all(isinstance(item, dict) for item in objects[0].values()):
        keys = {key for item in objects[0].values() for key in item}  # ARTS, keyed by id
        if "term" in keys:
            return numbered(documents.read_arts(content))
    keys = {key for item in objects for key in item}
    if content.lstrip().startswith("["):
        for signature, reader in _BENCHMARKS.items():
            if keys.issuperset(signature):
                return numbered(reader(content))
    if "opinions" in keys:
        return own.read(rows)
    if "data" in keys and keys & {"annotations", "predictions"}:
        return label_studio.read(rows)
    if any(isinstance(o.get(k), list) for o in objects for k in ("entities", "label", "labels")):
        return doccano.read(rows)
    return None

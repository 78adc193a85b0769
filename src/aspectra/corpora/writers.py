"""Write records as Aspectra's JSON Lines, or for an annotation tool."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path

from aspectra.corpora.formats import doccano, label_studio
from aspectra.corpora.notes import Note
from aspectra.files import replacing
from aspectra.records import Result
from aspectra.tables.results import to_line


class Format(StrEnum):
    ASPECTRA = "aspectra"
    LABEL_STUDIO = "label-studio"
    DOCCANO = "doccano"


def config_path(path: Path) -> Path:
    """Where the labelling config of a file of Label Studio tasks goes."""
    return path.with_suffix(".config.xml")


def write_labels(records: Sequence[Result], path: Path, to: Format) -> list[Note]:
    """Write the file, and return a note for each label that the format cannot hold.

    For an annotation tool, predictions come least confident first, where correcting pays most.
    """
    if to is Format.ASPECTRA:
        with replacing(path) as draft:
            draft.write_bytes(b"".join(map(to_line, records)))
        return []
    predicted = any(o.confidence is not None for record in records for o in record.opinions)
    predicted |= not any(record.opinions for record in records)
    ordered = sorted((record for record in records if record.text.strip()), key=_confidence)
    if to is Format.DOCCANO:
        _write(path, (_json(doccano.line(record)) + "\n" for record in ordered))
    else:
        tasks = (label_studio.task(r, _confidence(r) if predicted else None) for r in ordered)
        _write(path, ("[\n", ",\n".join(map(_json, tasks)), "\n]\n"))
        _write(config_path(path), [label_studio.labelling_config(ordered)])
    blank = [Note("skipped", r.row or 0, "it has no text") for r in records if not r.text.strip()]
    return blank + [
        Note("unusable", record.row or 0, f"{to} cannot hold an opinion that marks no words")
        for record in records
        for opinion in record.opinions
        if opinion.anchor is None
    ]


def _confidence(record: Result) -> float:
    return min((o.confidence for o in record.opinions if o.confidence is not None), default=1.0)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _write(path: Path, parts: Iterable[str]) -> None:
    # Half an emoji, which UTF-8 cannot hold, becomes the escape that JSON has for it.
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.writelines(parts)

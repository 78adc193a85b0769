"""Our model-labelled sentences.

Each line of `labels/<split>/*.jsonl` has `opinions`, as [aspect start, aspect end, expression
start, expression end, polarity, topic]. A sentence written for the project comes with its `text`.
One from a public review has only the start of its `sha256`, and is looked up in the reviews.
"""

import gzip
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aspectra.records import Opinion, Result, Span
from aspectra.runtime.span import DEFAULT_CONVENTION
from aspectra.text import split_sentences

LABELS = Path(__file__).parent / "labels"


def reviews(path: Path) -> Iterator[str]:
    """The texts of a gzipped file with one JSON string a line."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def sentences(review: str) -> list[str]:
    return [review[s.starts[0] : s.ends[-1]] for s in split_sentences(review)]


def key(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:16]


def load(split: str, folder: Path, cache: Path) -> list[Result]:
    """The labelled sentences of a split, with public text from the reviews in `folder`.

    `meta` has each sentence's `source_file`, and the `topics` of its opinions.
    """
    rows = [(path.stem, row) for path in sorted(LABELS.glob(f"{split}/*")) for row in _rows(path)]
    texts = _find(folder, cache / "sentences.json")
    found = [(s, text, row) for s, row in rows if (text := row.get("text") or texts[row["sha256"]])]
    if missing := len(rows) - len(found):
        print(f"The text of {missing} {split} labels is not in {folder}.", file=sys.stderr)
    return [_record(*entry) for entry in found]


def relabelled(convention: str, records: Iterable[Result]) -> list[Result]:
    """Those sentences of public sets that we labelled again, under a benchmark's convention."""
    texts = {key(record.text): record.text for record in records}
    rows = (row for row in _rows(LABELS / f"{convention}.jsonl") if row["sha256"] in texts)
    return [_record(convention, texts[row["sha256"]], row) for row in rows]


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _find(folder: Path, cache: Path) -> dict[str, str | None]:
    """The text of every hash in the labels, or None."""
    wanted = {row.get("sha256") for path in LABELS.glob("*/*") for row in _rows(path)} - {None}
    known = json.loads(cache.read_bytes()) if cache.exists() else {}
    if wanted - known.keys():
        for path in sorted(folder.glob("*.jsonl.gz")):
            every = (sentence for review in reviews(path) for sentence in sentences(review))
            known |= {key(sentence): sentence for sentence in every if key(sentence) in wanted}
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_text(json.dumps(known))
    return dict.fromkeys(wanted) | known


def _record(source: str, text: str, row: dict[str, Any]) -> Result:
    opinions = [
        Opinion(None if a0 is None else Span.of(text, a0, a1), Span.of(text, e0, e1), polarity)
        for a0, a1, e0, e1, polarity, _ in row["opinions"]
    ]
    meta = {"source_file": source, "topics": [opinion[-1] for opinion in row["opinions"]]}
    return Result(text, opinions, meta=meta, convention=DEFAULT_CONVENTION)

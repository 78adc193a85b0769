"""A spreadsheet with a row for each opinion: typed from scratch, or results that were corrected."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from aspectra.corpora.formats.draft import Draft, Mention, offset
from aspectra.corpora.formats.own import unanalysed
from aspectra.corpora.notes import NoLabelsError, Note
from aspectra.errors import AspectraError, did_you_mean
from aspectra.records import PARTS, Part
from aspectra.tables import Table, names, read_table
from aspectra.tables.cells import DamagedRow, is_missing, number
from aspectra.tables.formats.delimited import unguarded
from aspectra.text import split_words

Cells = dict[str, str]

_COLUMNS = {
    "aspect": ("aspect", "aspects", "aspect term", "aspect text", "target", "term"),
    "expression": ("expression", "expressions", "opinion term", "opinion words", "opinion"),
    "polarity": ("polarity", "sentiment", "label"),
    "category": ("category", "aspect category"),
    "aspect_start": ("aspect start", "aspect from", "start", "from"),
    "aspect_end": ("aspect end", "aspect to", "end", "to"),
    "expression_start": ("expression start", "opinion start"),
    "expression_end": ("expression end", "opinion end"),
    **{name: (name,) for name in ("row", "status", "confidence", "convention")},
}
_NOT_YET = 10
"""So many blank rows at the end, more than anywhere above, are where the labelling stopped."""


def read(path: Path) -> Iterator[Draft | Note]:
    table = read_table(path, expect=[*PARTS, "category"])
    places = _columns(table)
    lines: list[tuple[int, Cells]] = []
    for count, row in enumerate(table.rows, 2):
        at = count + table.skipped.total()
        if isinstance(row, DamagedRow):
            yield Note("refused", at, row.fault)
        else:
            lines.append((at, {name: unguarded(row[place]) for name, place in places.items()}))
    # Results fill in every column, so that there a blank is an implicit span, or no opinion.
    results = "row" in places and "confidence" in places
    used = set(places) if results else {n for _, cells in lines for n in cells if cells[n].strip()}
    if not results:
        stop = _end_of_labels(lines)
        yield from (Note("skipped", at, "the labels end above it") for at, _ in lines[stop:])
        del lines[stop:]
    yield from _drafts(lines, used)


def _columns(table: Table) -> dict[str, int]:
    header = [names.spelled(name) for name in table.header]
    places = {
        column: header.index(name)
        for column, spellings in _COLUMNS.items()
        for name in reversed(spellings)  # so that the best spelling is the one that stays
        if name in header
    }
    free = {place: name for place, name in enumerate(table.header) if place not in places.values()}
    ranks = {p: rank for p, name in free.items() if (rank := names.rank(name, "text")) is not None}
    found = f"Its columns are {', '.join(table.header[:30])}."
    spans = places.keys() & {"aspect", "aspect_end", "expression", "expression_end"}
    if not ("aspect" in places or ("polarity" in places and (spans or "category" in places))):
        raise NoLabelsError(
            f"{table.source.name} has no labels. A spreadsheet needs the columns text, aspect and "
            f"polarity, and docs/data.md shows the other formats. {found}"
        )
    if not ranks:
        raise AspectraError(f"{table.source.name} has no column 'text'. {found}")
    for name in free.values():  # a misspelt column would pass for a part that is unlabelled
        hint = did_you_mean(name, [part for part in PARTS if part not in places])
        if hint and " " not in names.spelled(name) and name not in ("rating", "date", "id"):
            raise AspectraError(f"{table.source.name} has a column {name!r}.{hint} Rename it.")
    return places | {"text": min(ranks, key=ranks.__getitem__)}


def _has_label(cells: Cells) -> bool:
    # In results, an opinion is removed by blanking its parts, whatever else stays in its row.
    columns = PARTS if "confidence" in cells else (*PARTS, "category")
    words = [cells.get(name, "") for name in columns]
    offsets = [cells.get(f"{part}_end", "") for part in PARTS if part not in cells]
    return not all(map(is_missing, words + offsets)) or cells.get("polarity", "").strip() == "-"


def _end_of_labels(lines: list[tuple[int, Cells]]) -> int:
    def blank(line: tuple[int, Cells]) -> bool:
        return not (_has_label(line[1]) or line[1].get("polarity", "").strip())

    runs = [len(list(run)) * is_blank for is_blank, run in groupby(lines, blank)] or [0]
    unfinished = len(runs) == 1 or runs[-1] >= max(_NOT_YET, 2 * max(runs[:-1]))
    return len(lines) - runs[-1] * unfinished


def _drafts(lines: list[tuple[int, Cells]], used: set[str]) -> Iterator[Draft | Note]:
    """Rows with the same text are one record, unless their `row` numbers tell them apart."""
    drafts: dict[tuple[str, str], Draft] = {}
    latest: dict[str, str] = {}
    above = ""
    for at, cells in lines:
        labelled = _has_label(cells)
        text = cells["text"] if cells["text"].strip() or not labelled else above  # a merged cell
        if skipped := unanalysed(at, cells.get("status", "").strip().lower(), labelled):
            yield skipped
        elif not text.strip():
            yield Note("skipped", at, "it has no text")
        else:
            above = text
            latest[text] = cells.get("row", "").strip() or latest.get(text, "")
            fresh = Draft(text, at, convention=cells.get("convention") or None)
            draft = drafts.setdefault((latest[text], text), fresh)
            draft.row = at
            try:
                if labelled:
                    _add(draft, cells, used)
            except ValueError as error:
                draft.note("refused", str(error))
    yield from drafts.values()


def _add(draft: Draft, cells: Cells, used: set[str]) -> None:
    label, category = (cells.get(name, "").strip() for name in ("polarity", "category"))
    if not label and "polarity" in used:
        draft.note("adjusted", "it has no polarity")
    draft.add(
        _mention(draft.record.text, cells, "aspect", used),
        _mention(draft.record.text, cells, "expression", used),
        label or None,
        frozenset(part for part in PARTS if used.isdisjoint({part, f"{part}_end"})),
        None if is_missing(category) else category,
        confidence=number(cells.get("confidence", "")),
    )


def _mention(text: str, cells: Cells, part: Part, used: set[str]) -> Mention | None:
    start, end = (cells.get(f"{part}_{side}", "") for side in ("start", "end"))
    bounds = [offset(start), offset(end)]
    if part not in used:
        return None if bounds[0] in (None, -1) else Mention(None, *bounds)
    words = cells[part].strip()
    # "none" and "unknown" mean implicit, unless they quote the text.
    quotes = words.isalpha() and words.lower() in map(str.lower, split_words(text).words)
    if (is_missing(words) or words.lower() in ("implicit", "∅")) and not quotes:
        return None
    return Mention(words, *bounds)

"""Aspectra's own JSON Lines: what `analyze` writes, or the little of it that training needs."""

from collections.abc import Iterator

from aspectra.corpora.formats.draft import Draft, Mention, offset
from aspectra.corpora.formats.items import Item, Rows, each, expect
from aspectra.corpora.notes import Note, quoted
from aspectra.errors import did_you_mean
from aspectra.records import PARTS

_KEYS = (*PARTS, "category")
_SYNONYMS = {"sentiment": "polarity", "opinion": "expression", "target": "aspect"}


def read(rows: Rows) -> Iterator[Draft | Note]:
    return each(rows, _record)


def _record(row: int, item: Item) -> Draft | Note:
    opinions = item.get("opinions")
    if skipped := unanalysed(row, item.get("status"), bool(opinions)):
        return skipped
    if opinions is None:
        return Note("skipped", row, "it has no 'opinions'; write [] for a text that has none")
    convention = item.get("convention")
    draft = Draft(
        expect(item["text"], str, "text"),
        row,
        meta=expect(item.get("meta") or {}, dict, "meta"),
        convention=convention and expect(convention, str, "convention"),
    )
    for opinion in expect(opinions, list, "opinions"):
        _add(draft, expect(opinion, dict, "an opinion"))
    return draft


def unanalysed(row: int, status: object, labelled: bool) -> Note | None:
    """A row that the model could not read has no opinions, which does not say that it has none."""
    if not labelled and status not in (None, "", "ok"):
        return Note("skipped", row, f"its status is {quoted(status)} and it has no labels")
    return None


def _add(draft: Draft, opinion: Item) -> None:
    missing = [key for key in _KEYS if key not in opinion]
    for key in opinion.keys() - _KEYS:  # a misspelt key would pass for a part that is unlabelled
        if hint := did_you_mean(_SYNONYMS.get(key, key), missing):
            raise ValueError(f"an opinion has the key {quoted(key)}.{hint}")
    category, confidence = opinion.get("category"), opinion.get("confidence")
    draft.add(
        _mention(opinion.get("aspect")),
        _mention(opinion.get("expression")),
        opinion.get("polarity"),
        frozenset(part for part in PARTS if part in missing),
        None if category is None else str(category).strip() or None,
        confidence=confidence if isinstance(confidence, int | float) else None,
        theme=opinion.get("theme"),
        column=opinion.get("column"),
    )


def _mention(span: object) -> Mention | None:
    if span is None or isinstance(span, str):
        return Mention(span) if span and span.strip() else None
    fields = expect(span, dict, "a span")
    words = fields.get("text")
    return Mention(
        None if words is None else expect(words, str, "a span's text"),
        offset(fields.get("start")),
        offset(fields.get("end")),
    )

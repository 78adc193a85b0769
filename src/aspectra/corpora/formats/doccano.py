"""The JSON Lines of doccano, whose offsets are those of the browser: UTF-16 units."""

from collections.abc import Iterator

from aspectra.corpora.formats.common import from_utf16, to_utf16
from aspectra.corpora.formats.draft import Draft, Mention
from aspectra.corpora.formats.items import Item, Rows, each, expect
from aspectra.corpora.formats.marks import Mark, Marked, from_opinions, to_drafts
from aspectra.corpora.notes import Note
from aspectra.records import Result
from aspectra.text import split_words


def read(rows: Rows) -> Iterator[Draft | Note]:
    return to_drafts(list(each(rows, _line)))


def _line(row: int, item: Item) -> Marked:
    text = expect(item["text"], str, "text")
    if "entities" in item:
        ids = [entity.get("id", index) for index, entity in enumerate(item["entities"])]
        spans = [(e["start_offset"], e["end_offset"], e["label"]) for e in item["entities"]]
    else:
        spans = item["label"] if "label" in item else item["labels"]
        ids = list(range(len(spans)))
    given = [(int(start), int(end)) for start, end, _ in spans]
    marked = Marked(Draft(text, row))
    if (bounds := _code_points(text, given)) != given:
        marked.draft.note("mended", "the offsets were counted in UTF-16 units")
    for key, (start, end), (*_, name) in zip(ids, bounds, spans, strict=True):
        marked.marks[key] = Mark(Mention(None, start, end), [str(name)])
    for link in item.get("relations") or ():
        names = [str(link["type"])] if link.get("type") else []
        marked.links.append((link["from_id"], link["to_id"], names))
    return marked


def _code_points(text: str, given: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Marks that a script imported keep their code points, and give that away by fitting words."""
    converted = [from_utf16(text, *bounds) for bounds in given]
    if converted == given:
        return given
    words = split_words(text)
    starts, ends = set(words.starts), set(words.ends)
    return max(converted, given, key=lambda way: sum((a in starts) + (b in ends) for a, b in way))


def line(record: Result) -> Item:
    marks, links = from_opinions(record.opinions)
    entities = []
    for index, (span, name) in enumerate(marks):
        start, end = to_utf16(record.text, span.start, span.end)
        entities.append({"id": index, "label": name, "start_offset": start, "end_offset": end})
    relations = [
        {"id": index, "from_id": a, "to_id": b, "type": name}
        for index, (a, b, name) in enumerate(links)
    ]
    return {"text": record.text, "entities": entities, "relations": relations}

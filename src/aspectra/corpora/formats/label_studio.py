"""The JSON tasks of Label Studio, which counts offsets in code points."""

from collections.abc import Iterator, Sequence
from xml.sax.saxutils import quoteattr

from aspectra.corpora.formats.draft import Draft, Mention, offset
from aspectra.corpora.formats.items import Item, Rows, each, expect
from aspectra.corpora.formats.marks import LINK, Mark, Marked, from_opinions, to_drafts
from aspectra.corpora.notes import Note
from aspectra.records import POLARITIES, Result

_COLOURS = {"positive": "#2e9e5b", "negative": "#d64545", "neutral": "#8a8a8a"}


def read(rows: Rows) -> Iterator[Draft | Note]:
    return to_drafts(list(each(rows, _task)))


def _task(row: int, task: Item) -> Marked | Note:
    done = [a for a in task.get("annotations") or () if not a.get("was_cancelled")]
    if not done:
        return Note("skipped", row, "the task has no submitted annotation")
    chosen = max(
        reversed(done), key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or "")
    )
    results = chosen["result"]
    marked = Marked(Draft(_text(task["data"], results), row))
    if len(done) > 1:
        which = "ground truth" if chosen.get("ground_truth") else "latest"
        marked.draft.note("duplicate", f"of {len(done)} annotations, the {which} is used")
    for index, result in enumerate(results):
        kind, value = result["type"], result.get("value", {})
        if kind == "relation":
            marked.links.append((result["from_id"], result["to_id"], result.get("labels") or []))
        elif kind in ("labels", "choices") and "start" in value:  # a region's choices share its id
            mention = Mention(value.get("text"), offset(value["start"]), offset(value["end"]))
            mark = marked.marks.setdefault(result.get("id", index), Mark(mention, []))
            mark.names += expect(value[kind], list, kind)
        else:
            marked.draft.note("unusable", f"a {kind} result is neither a span nor a link")
    for mark in marked.marks.values():
        mark.names = mark.names or ["aspect"]
    return marked


def _text(data: Item, results: list[Item]) -> str:
    """The field that the project shows: the one that its marks name, or the likeliest."""
    strings = {key: value for key, value in data.items() if isinstance(value, str)}
    for key in (*(result.get("to_name") for result in results), "text"):
        if key in strings:
            return strings[key]
    if not strings:
        raise ValueError("the task's data has no text")
    return max(strings.values(), key=len)


def task(record: Result, score: float | None) -> Item:
    """With a score, the opinions are predictions to correct; without, a finished annotation."""
    marks, links = from_opinions(record.opinions)
    results: list[Item] = [
        {
            "id": f"m{index}",
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "value": {**span.to_dict(), "labels": [name]},
        }
        for index, (span, name) in enumerate(marks)
    ]
    results += [
        {"type": "relation", "from_id": f"m{a}", "to_id": f"m{b}", "direction": "right"}
        | {"labels": [name]}
        for a, b, name in links
    ]
    data = {"text": record.text, "row": record.row}
    if score is None:
        return {"data": data, "annotations": [{"result": results}]}
    prediction = {"model_version": "aspectra", "score": score, "result": results}
    return {"data": data, "predictions": [prediction]}


def labelling_config(records: Sequence[Result]) -> str:
    """The labelling interface for these tasks, to paste into the project's settings."""
    names = ["aspect", *(f"{p} {role}" for role in ("expression", "aspect") for p in POLARITIES)]
    link_names = [LINK]
    for record in records:
        marks, links = from_opinions(record.opinions)
        names += [name for _, name in marks]
        link_names += [name for *_, name in links]
    labels = (
        f"    <Label value={quoteattr(name)} "
        f'background="{_COLOURS.get(name.split()[0], "#3b7dd8")}"/>\n'
        for name in dict.fromkeys(names)
    )
    relations = (f"    <Relation value={quoteattr(name)}/>\n" for name in dict.fromkeys(link_names))
    return (
        f"<View>\n  <Relations>\n{''.join(relations)}  </Relations>\n"
        f'  <Labels name="label" toName="text">\n{"".join(labels)}  </Labels>\n'
        '  <Text name="text" value="$text"/>\n</View>\n'
    )

"""A text cut at the edges of its opinions, and the HTML that a notebook shows for a result."""

import html
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aspectra.records import Opinion, Result, Span

_BREAK = re.compile(r"(?:<br\s?/?>\s?)+", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp;)?#?\w{2,8};")
# Translucent, so that they suit light and dark notebooks alike.
_TINTS = {"positive": "rgba(37,120,220,.22)", "negative": "rgba(230,90,30,.25)"}
_SIGNS = {"positive": "+", "negative": "−", "neutral": "○", "conflict": "±"}


def readable(text: str) -> str:
    """The text without the line-break tags and entities that exports leave. Other markup stays."""
    text = _BREAK.sub("\n", text)
    return _ENTITY.sub(lambda entity: html.unescape(html.unescape(entity[0])), text)


def cut(text: str, opinions: Sequence[Opinion]) -> tuple[list[str], list[tuple[range, range]]]:
    """The text in parts that no span begins or ends inside, however the spans overlap.

    Also gives, for each opinion, the parts of its aspect and of its expression.
    """
    spans = [span for opinion in opinions for span in (opinion.aspect, opinion.expression) if span]
    edges = sorted({0, len(text), *(edge for span in spans for edge in (span.start, span.end))})
    place = {edge: index for index, edge in enumerate(edges)}

    def parts_of(span: Span | None) -> range:
        return range(place[span.start], place[span.end]) if span else range(0)

    return (
        [readable(text[start:end]) for start, end in pairwise(edges)],
        [(parts_of(opinion.aspect), parts_of(opinion.expression)) for opinion in opinions],
    )


def result_html(result: Result) -> str:
    """The text with aspects in bold and expressions underlined, above a table of the opinions."""
    parts, places = cut(result.text, result.opinions)
    styles: dict[int, dict[str, str]] = {}
    for opinion, (aspect, expression) in zip(result.opinions, places, strict=True):
        tint = _TINTS.get(opinion.polarity or "", "rgba(128,128,128,.25)")
        for index in aspect:
            styles.setdefault(index, {}).update({"background": tint, "font-weight": "bold"})
        for index in expression:
            styles.setdefault(index, {}).update(
                {"background": tint, "text-decoration": "underline"}
            )
    text = "".join(
        _mark(part, styles[index]) if index in styles else html.escape(part)
        for index, part in enumerate(parts)
    )
    if result.opinions:
        head = _row("th", "Aspect", "Expression", "Polarity", "Confidence", "Theme")
        below = f"<table>{head}{''.join(map(_opinion_row, result.opinions))}</table>"
    else:
        status = "no opinion found" if result.status == "ok" else result.status.replace("_", " ")
        below = f"<p><i>{html.escape(result.error or status)}</i></p>"
    # The classes keep a notebook from reading "$5 or $6" as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<p dir="auto" style="white-space:pre-wrap">{text}</p>{below}</div>'
    )


def _mark(part: str, style: dict[str, str]) -> str:
    rules = "".join(f"{name}:{value};" for name, value in style.items())
    return f'<mark style="{rules}color:inherit;padding:0">{html.escape(part)}</mark>'


def _opinion_row(opinion: Opinion) -> str:
    return _row(
        "td",
        opinion.aspect.text if opinion.aspect else "(implicit)",
        opinion.expression.text if opinion.expression else "",
        f"{_SIGNS[opinion.polarity]} {opinion.polarity}" if opinion.polarity else "",
        "" if opinion.confidence is None else f"{opinion.confidence:.2f}",
        opinion.theme or opinion.category or "",
    )


def _row(tag: str, *cells: str) -> str:
    html_cells = (f'<{tag} style="text-align:left">{html.escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(html_cells)}</tr>"

"""The weight of each dependency label against each POS tag, as an SVG heat map."""

from collections.abc import Mapping
from html import escape
from os import PathLike
from pathlib import Path

from aspectra.files import replacing

_CELL, _LEFT, _TOP = 24, 90, 84


def plot_label_weights(weights: Mapping[tuple[str, str], float], path: str | PathLike[str]) -> None:
    """Draw what `explain.label_weights` measured: a row for each label, a column for each tag."""
    labels, tags = (sorted({key[axis] for key in weights}) for axis in (0, 1))
    ys = {label: _TOP + _CELL * i for i, label in enumerate(labels)}
    xs = {tag: _LEFT + _CELL * i for i, tag in enumerate(tags)}
    width, height = max(_LEFT + _CELL * (len(tags) + 1), 520), _TOP + _CELL * (len(labels) + 1)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="8" y="18" font-size="13">Attention by dependency label and POS tag</text>',
        '<text x="8" y="34">1 is an even share among a word’s neighbours; '
        "blue is more and orange less.</text>",
        *(
            f'<text x="{_LEFT - 6}" y="{y + 16}" text-anchor="end">{escape(label)}</text>'
            for label, y in ys.items()
        ),
        *(
            f'<text transform="translate({x + 16} {_TOP - 6}) rotate(-90)">{escape(tag)}</text>'
            for tag, x in xs.items()
        ),
        *(_cell(xs[tag], ys[label], weight) for (label, tag), weight in sorted(weights.items())),
        "</svg>\n",
    ]
    with replacing(Path(path)) as draft:
        draft.write_text("\n".join(parts), encoding="utf-8")


def _cell(x: int, y: int, weight: float) -> str:
    colour, strength = "#4393c3" if weight > 1 else "#f1a340", min(abs(weight - 1), 1)
    return (
        f'<rect x="{x}" y="{y}" width="{_CELL}" height="{_CELL}" fill="{colour}" '
        f'fill-opacity="{strength:.2f}" stroke="#ddd"/>'
        f'<text x="{x + _CELL // 2}" y="{y + 15}" font-size="9" text-anchor="middle">'
        f"{weight:.1f}</text>"
    )

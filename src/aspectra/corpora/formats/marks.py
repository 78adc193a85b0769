"""Opinions from the marked spans and links of an annotation tool, and back.

A mark's name gives its role, its polarity or both, and any category after a colon: `aspect`,
`negative expression`, `positive aspect: Delivery`. Any other name is the category of an aspect.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aspectra.corpora.formats.common import polarity
from aspectra.corpora.formats.draft import Draft, Mention
from aspectra.corpora.notes import Note, quoted
from aspectra.records import Opinion, Part, Span

_ROLES: dict[str, Part] = {  # the first that a name contains, so "opinion target" is an aspect
    **dict.fromkeys(("aspect", "asp", "target", "feature"), "aspect"),
    **dict.fromkeys(("expression", "opinion", "sentiment"), "expression"),
    "term": "aspect",
}
LINK = "about"


class Meaning(NamedTuple):
    role: Part | None
    polarity: str | None
    category: str | None
    others: list[str]
    """The names that give none of these."""


@dataclass
class Mark:
    mention: Mention
    names: list[str]


@dataclass
class Marked:
    """One text as a tool holds it."""

    draft: Draft
    marks: dict[object, Mark] = field(default_factory=dict)
    links: list[tuple[object, object, list[str]]] = field(default_factory=list)


def _meaning(names: Sequence[str]) -> Meaning:
    role = label = category = None
    others = []
    for name in names:
        head, _, tail = (part.strip() for part in name.partition(":"))
        words = re.findall(r"[^\W_]+", head.lower())
        if _is_polarity(tail):
            words, tail = [*words, tail], ""
        own_role = next((_ROLES[word] for word in _ROLES if word in words), None)
        spellings = [head, *filter(str.isalpha, words)]
        own_label = next(filter(_is_polarity, spellings), None)
        if own_role or own_label or head == LINK:
            role, label, category = role or own_role, label or own_label, category or tail or None
        else:
            others.append(name)
    return Meaning(role, label, category, others)


def _is_polarity(word: str) -> bool:
    try:
        return bool(polarity(word))
    except ValueError:
        return False


def to_drafts(items: Sequence[Marked | Note]) -> Iterator[Draft | Note]:
    """What a lone mark means depends on what the file marks elsewhere, so all is read at once."""
    texts = [item for item in items if isinstance(item, Marked)]
    meanings = [_meaning(mark.names) for text in texts for mark in text.marks.values()]
    link_meanings = [_meaning(names) for text in texts for *_, names in text.links]
    # "positive" alone marks the judging words, unless the file has nothing for them to judge.
    has_aspects = any(m.role == "aspect" or not (m.role or m.polarity) for m in meanings)
    bare: Part = "expression" if has_aspects or link_meanings else "aspect"
    scheme = _Scheme(
        bare,
        {_role(meaning, bare) for meaning in meanings},
        linked=bool(link_meanings),
        polar=any(meaning.polarity for meaning in meanings + link_meanings),
    )
    for item in items:
        yield scheme.read(item) if isinstance(item, Marked) else item


def _role(meaning: Meaning, bare: Part) -> Part:
    return meaning.role or (bare if meaning.polarity and not meaning.others else "aspect")


@dataclass
class _Scheme:
    """How a file's annotators worked."""

    bare: Part
    roles: set[Part]
    linked: bool
    polar: bool

    def read(self, text: Marked) -> Draft:
        meanings = {key: _meaning(mark.names) for key, mark in text.marks.items()}
        roles = {key: _role(meaning, self.bare) for key, meaning in meanings.items()}
        used: set[object] = set()
        for one, other, names in text.links if self.linked else self._nearest(text, roles):
            if {roles.get(one), roles.get(other)} != {"aspect", "expression"}:
                text.draft.note("unusable", "a link does not join an aspect to an expression")
                continue
            aspect, expression = (one, other) if roles[one] == "aspect" else (other, one)
            used |= {aspect, expression}
            self._add(text, text.marks[aspect], text.marks[expression], names)
        for key, mark in text.marks.items():
            if key not in used:
                is_aspect = roles[key] == "aspect"
                self._add(text, mark if is_aspect else None, None if is_aspect else mark, [])
        return text.draft

    def _nearest(
        self, text: Marked, roles: dict[object, Part]
    ) -> Iterator[tuple[object, object, list[str]]]:
        """In a project without links, each expression judges the nearest aspect."""
        marks = text.marks
        aspects = [k for k in marks if roles[k] == "aspect"]
        for key in (k for k in marks if aspects and roles[k] == "expression"):
            if len(aspects) > 1:
                text.draft.note("doubtful", "an unlinked expression went to the nearest aspect")
            gaps = [_gap(marks[aspect].mention, marks[key].mention) for aspect in aspects]
            yield aspects[gaps.index(min(gaps))], key, []

    def _add(
        self, text: Marked, aspect: Mark | None, expression: Mark | None, link: list[str]
    ) -> None:
        names = [name for mark in (expression, aspect) if mark for name in mark.names]
        meaning = _meaning(link + names)
        if self.polar and not meaning.polarity and (unknown := _meaning(link).others):
            label: str | None = unknown[0]  # refused by name, as any unknown polarity is
        else:
            label = meaning.polarity
            if self.polar and not label:
                text.draft.note("adjusted", f"the mark {quoted(names[0])} has no polarity")
        unlabelled: set[Part] = set()
        if not aspect and ("aspect" not in self.roles or not label):
            unlabelled.add("aspect")
        if not expression and ("expression" not in self.roles or not label):
            unlabelled.add("expression")
        text.draft.add(
            aspect.mention if aspect else None,
            expression.mention if expression else None,
            label,
            frozenset(unlabelled),
            meaning.category or next(iter(_meaning(names).others), None),
        )


def _gap(one: Mention, other: Mention) -> int:
    return max((one.start or 0) - (other.end or 0), (other.start or 0) - (one.end or 0))


def from_opinions(
    opinions: Sequence[Opinion],
) -> tuple[list[tuple[Span, str]], list[tuple[int, int, str]]]:
    """Named marks, and named links between their indices. An opinion with no span has neither."""
    marks: dict[tuple[Span, str], int] = {}
    links = []

    def mark(span: Span, *words: str | None) -> int:
        return marks.setdefault((span, " ".join(filter(None, words))), len(marks))

    for o in opinions:
        category = f": {o.category}" if o.category else ""
        if o.aspect and o.expression:
            ends = mark(o.expression, o.polarity, "expression"), mark(o.aspect, "aspect")
            links.append((*ends, LINK + category))
        elif o.anchor:
            mark(o.anchor, o.polarity, ("aspect" if o.aspect else "expression") + category)
    return list(marks), links

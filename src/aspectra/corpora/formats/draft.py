"""Labels as people write them, placed in their text: offsets may be missing, stale or in UTF-16."""

import re
from itertools import product
from typing import Any, NamedTuple

from aspectra.corpora.formats.common import from_utf16, occurrences, polarity, to_utf16
from aspectra.corpora.notes import Kind, Note, quoted
from aspectra.records import Opinion, Part, Result, Span
from aspectra.tables.cells import is_missing

_INSIDE_WORD = re.compile("(?<=[A-Za-z])[a-z]")


class Mention(NamedTuple):
    """A span by its words, its offsets or both. Where they disagree, the words win."""

    words: str | None = None
    start: int | None = None
    end: int | None = None


class Draft:
    """A record that is being read, with a note for each label that needed more than reading."""

    def __init__(self, text: str, row: int, **fields: Any) -> None:
        self.record = Result(text, row=row, **fields)
        self.row = row
        """The row that notes name. A spreadsheet has one for each opinion."""
        self.notes: list[Note] = []
        self.spellings: set[str] = set()
        """The polarities as they were written."""
        self._taken: set[tuple[str | None, Span | None, str | None]] = set()

    def note(self, kind: Kind, message: str) -> None:
        self.notes.append(Note(kind, self.row, message))

    def add(
        self,
        aspect: Mention | None,
        expression: Mention | None,
        label: object,
        unlabelled: frozenset[Part] = frozenset(),
        category: str | None = None,
        **fields: Any,
    ) -> None:
        """Add an opinion. A span that cannot be found is unlabelled, and the rest is kept."""
        sentiment = None
        if label is None:
            unlabelled |= {"polarity"}
        else:
            self.spellings.add(str(label).strip())
            try:
                sentiment = polarity(label)
            except ValueError as error:
                self.note("refused", str(error))
        aspects, expressions = (
            self._places("aspect", aspect),
            self._places("expression", expression),
        )
        if not aspects:
            unlabelled |= {"aspect"}
        if not expressions:
            unlabelled |= {"expression"}
        spans = self._choose(aspects or [None], expressions or [None], category)
        self.record.opinions.append(
            Opinion(*spans, sentiment, category=category, unlabelled=unlabelled, **fields)
        )

    def _choose(
        self, aspects: list[Span | None], expressions: list[Span | None], category: str | None
    ) -> tuple[Span | None, Span | None]:
        """The closest pair. A label that is given again goes to the next mention of its words."""

        def key(a: Span | None, e: Span | None) -> tuple[str | None, Span | None, str | None]:
            return a.text.lower() if a else None, e or a, category

        def rank(pair: tuple[Span | None, Span | None]) -> tuple[bool, int]:
            a, e = pair
            return key(a, e) in self._taken, max(a.start - e.end, e.start - a.end) if a and e else 0

        aspect, expression = min(product(aspects, expressions), key=rank)
        self._taken.add(key(aspect, expression))
        lone = None if aspect and expression else aspect or expression
        if lone and (count := len(aspects) * len(expressions)) > 1:
            self.note(
                "doubtful", f"{quoted(lone.text)} occurs {count} times; taken at {lone.start}"
            )
        return aspect, expression

    def _places(self, part: Part, mention: Mention | None) -> list[Span | None]:
        """Where a mention may stand: [None] if it is implicit, and nowhere if it is wrong."""
        if mention is None:
            return [None]
        text, (words, start, end) = self.record.text, mention
        if words is None:
            readings = [] if start is None or end is None else _readings(text, start, end)
            if not readings:
                self.note("unusable", f"the {part} at {start} to {end} marks no words of the text")
                return []
            span = min(readings, key=lambda reading: _cuts_a_word(text, reading))
            if _cuts_a_word(text, span):
                self.note("doubtful", f"the {part} {quoted(span.text)} is only part of a word")
        elif not (found := _found(text, words, start)):
            self.note("unusable", f"the {part} {quoted(words)} is not in {quoted(text)}")
            return []
        elif start is None:
            return [*found]
        else:
            end = start + len(words) if end is None else end
            readings = _readings(text, start, end)
            same = (s for s in readings if s.text.lower() == words.strip().lower())
            span = next(same, None) or min(found, key=lambda s: abs(s.start - start))
        if (span.start, span.end) != (start, end):
            moved = f"from {start}-{end} to {span.start}-{span.end}"
            self.note("mended", f"the {part} {quoted(span.text)} moved {moved}")
        return [span]


def _found(text: str, words: str, start: int | None) -> list[Span]:
    """Without offsets to say so, "lid" is not in "solid", though "room" is in "rooms"."""
    return [
        span
        for span in occurrences(text, words)
        if not _INSIDE_WORD.match(text, span.start)
        or start in (span.start, to_utf16(text, span.start, span.end)[0])
    ]


def _readings(text: str, start: int, end: int) -> list[Span]:
    """What the offsets mark as code points, and as UTF-16 units."""
    spans = _cut(text, start, end), _cut(text, *from_utf16(text, start, end))
    return [span for span in spans if span]


def _cuts_a_word(text: str, span: Span) -> bool:
    return any(_INSIDE_WORD.match(text, at) for at in (span.start, span.end))


def _cut(text: str, start: int, end: int) -> Span | None:
    """The span without white space at its ends, which a drag of the mouse often takes along."""
    if not 0 <= start < end <= len(text) or not (words := text[start:end].strip()):
        return None
    start = text.index(words, start)
    return Span(words, start, start + len(words))


def offset(value: object) -> int | None:
    """A whole number, which a spreadsheet or pandas may have turned into `8.0`."""
    if is_missing(str(value)):
        return None
    try:
        if (number := float(str(value))).is_integer():
            return int(number)
    except ValueError:
        pass
    raise ValueError(f"the offset {quoted(value)} is not a whole number")

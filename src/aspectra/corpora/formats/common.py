"""What the readers share."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from aspectra.corpora.notes import quoted
from aspectra.records import Opinion, Part, Polarity, Result, Span

NO_EXPRESSION: frozenset[Part] = frozenset({"expression"})
NO_POLARITY: frozenset[Part] = frozenset({"polarity"})
NO_SPANS: frozenset[Part] = frozenset({"aspect", "expression"})

_SPELLINGS: dict[Polarity, tuple[str, ...]] = {
    "positive": ("positive", "pos", "1", "1.0", "+1", "+"),
    "negative": ("negative", "neg", "-1", "-1.0", "−1", "-"),
    "neutral": ("neutral", "neu", "0", "0.0"),
    "conflict": ("conflict",),
}
_POLARITIES = {word: polarity for polarity, words in _SPELLINGS.items() for word in words}
FROM_ZERO: tuple[Polarity, ...] = ("negative", "neutral", "positive")
"""The polarities of the formats that number them 0, 1 and 2."""
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_QUOTES = re.compile("['‘’\"“”]")


def polarity(label: object) -> Polarity:
    try:
        return _POLARITIES[unicodedata.normalize("NFKC", str(label)).strip().rstrip(".").lower()]
    except KeyError:
        raise ValueError(
            f"{quoted(label)} is not a polarity; use positive, negative or neutral"
        ) from None


class Tokens:
    """A tokenised text, for formats that count in tokens."""

    def __init__(self, text: str | Sequence[str]) -> None:
        self.text = text if isinstance(text, str) else " ".join(text)
        tokens = text.split() if isinstance(text, str) else text
        self.words: list[Span] = []
        end = 0
        for token in tokens:
            start = self.text.index(token, end)
            end = start + len(token)
            self.words.append(Span(token, start, end))

    def span(self, first: int, last: int) -> Span | None:
        """From token `first` to token `last`, both included. A negative index is implicit."""
        if first < 0:
            return None
        return Span.of(self.text, self.words[first].start, self.words[max(first, last)].end)

    def tagged(self, tags: Iterable[str]) -> list[Span]:
        """The spans that B, I and O tags mark, each tag perhaps written as `word\\B`."""
        letters = "".join(tag[-1] for tag in tags)
        spans = (self.span(run.start(), run.end() - 1) for run in re.finditer("[BI]I*", letters))
        return [span for span in spans if span]


def occurrences(text: str, phrase: str) -> list[Span]:
    """Where a phrase stands in a text, in any letter case: as whole words, if it ever does."""
    forms = dict.fromkeys([phrase, *(unicodedata.normalize(f, phrase) for f in ("NFC", "NFD"))])
    pattern = "|".join(r"\s*".join(map(re.escape, form.split())) for form in forms)
    pattern = _QUOTES.sub(_QUOTES.pattern, pattern)  # a spreadsheet curls the quotes that are typed
    for wanted in (rf"(?<!\w)(?:{pattern})(?!\w)", pattern) if pattern else ():
        if found := list(re.finditer(wanted, text, re.IGNORECASE)):
            return [Span.of(text, *match.span()) for match in found]
    return []


def to_utf16(text: str, start: int, end: int) -> tuple[int, int]:
    """Offsets in code points as JavaScript counts them, with two units for most emoji."""
    return start + len(_ASTRAL.findall(text, 0, start)), end + len(_ASTRAL.findall(text, 0, end))


def from_utf16(text: str, start: int, end: int) -> tuple[int, int]:
    units = [match.start() + n for n, match in enumerate(_ASTRAL.finditer(text))]
    return start - bisect_left(units, start), end - bisect_left(units, end)


class _RowError(ValueError):
    """A fault whose message names its row already."""


def numbered[T](items: Iterable[T]) -> Iterator[T]:
    """Name the row at which a reader fails, by counting those before it."""
    done = 0
    try:
        for item in items:
            done += 1
            yield item
    except _RowError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
        raise _RowError(f"row {done + 1}: it does not fit the format ({error})") from error


def by_text(labels: Iterable[tuple[str, Opinion]], convention: str) -> Iterator[Result]:
    """One record a text, from a format that repeats the text for each opinion."""
    grouped: dict[str, list[Opinion]] = {}
    for text, opinion in numbered(labels):
        grouped.setdefault(text, []).append(opinion)
    return (Result(text, opinions, convention=convention) for text, opinions in grouped.items())

"""Cut a review into sentences of words.

General sentence splitters keep quoted speech whole and read two apostrophes as a quotation.
Reviews need the opposite, and also run sentences together ("bad.Really bad").
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from aspectra.records import Span
from aspectra.text.markup import TAG, strip_markup

MAX_WORDS = 96
"""A longer sentence is read in overlapping windows of at most this many words."""
_MARGIN = 16

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}\ufe0f]]"
_WORD = regex.compile(
    rf"{_LETTER}+(?:['’][tT](?!{_LETTER}))?"  # "don't" is one word, "chef's" is two
    rf"|(?<={_LETTER})['’](?i:s|m|d|re|ve|ll)(?!{_LETTER})"
    r"|([^\s\p{Cc}\p{Cf}\p{Cs}])\1*[\p{M}\p{Emoji_Modifier}]*",
    regex.V1,
)
_ABBREVIATION = r"\b(?i:mrs?|ms|dr|prof|st|vs|approx|incl|esp|e\.g|i\.e|u\.s|u\.k|\d?[ap]\.m)"
_CLOSERS = r"""["'”’)\]」』）]*+"""
_END = regex.compile(
    rf"(?<![.!?])[.!?]*[!?][.!?]*+{_CLOSERS}(?=\s|\p{{Lu}})"
    rf"|(?<!\.|{_ABBREVIATION})\.{_CLOSERS}(?=\s)"
    r"|(?<=\p{Ll}{2})\.(?=\p{Lu}\p{Ll}|I\b)"
    r"|(?:(?<!\.)\.{2,}+|…)(?=\s*+\p{Lu})"
    rf"|[。！？।؟]++{_CLOSERS}"
    # A line that goes on in lower case was only wrapped.
    r"|\n(?![^\S\n]*+\p{Ll})|\u2029"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words as a model reads them, and where each stands in the untouched text."""

    words: list[str]
    starts: list[int]
    ends: list[int]
    core: range
    """The words that this sentence answers for. A window leaves its margins to its neighbours."""

    def span(self, text: str, first: int, last: int) -> Span:
        """The span from word `first` to word `last`, or its longest part that is free of tags."""
        start, end = self.starts[first], self.ends[last]
        if tag := TAG.search(text, start, end):
            cut = bisect_left(self.starts, tag.end())
            if first < cut <= last:
                parts = self.span(text, first, cut - 1), self.span(text, cut, last)
                return max(parts, key=lambda part: len(part.text))
        return Span.of(text, start, end)

    def locate(self, span: Span) -> tuple[int, int] | None:
        """The first and last word that a span touches, or None if it touches none."""
        first = bisect_right(self.ends, span.start)
        last = bisect_left(self.starts, span.end) - 1
        return (first, last) if first <= last else None


def split_words(text: str) -> Sentence:
    """The whole text as one sentence, however long."""
    plain, offsets = strip_markup(text)
    return _sentence(list(_WORD.finditer(plain)), offsets)


def split_sentences(text: str) -> list[Sentence]:
    """Every word of the text, in sentences of at most `MAX_WORDS`."""
    plain, offsets = strip_markup(text)
    cuts = [0, *(match.end() for match in _END.finditer(plain)), len(plain)]
    return [
        sentence
        for start, end in pairwise(cuts)
        for sentence in _windows(list(_WORD.finditer(plain, start, end)), offsets)
    ]


def _windows(words: list[regex.Match[str]], offsets: list[int] | None) -> Iterator[Sentence]:
    if len(words) <= MAX_WORDS:
        if words:
            yield _sentence(words, offsets)
        return
    stride = MAX_WORDS - 2 * _MARGIN
    for start in range(0, len(words), stride):
        before = min(start, _MARGIN)
        window = words[start - before : start + stride + _MARGIN]
        yield _sentence(window, offsets, range(before, min(before + stride, len(window))))


def _sentence(
    words: list[regex.Match[str]], offsets: list[int] | None, core: range | None = None
) -> Sentence:
    starts = [word.start() for word in words]
    ends = [word.end() for word in words]
    if offsets is not None:
        starts = [offsets[start] for start in starts]
        ends = [offsets[end] for end in ends]
    return Sentence([word[0] for word in words], starts, ends, core or range(len(words)))

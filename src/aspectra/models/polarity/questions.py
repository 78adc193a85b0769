"""Opinions in raw text as questions about the words that a classifier reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from aspectra.nn.syntax import Parser, Words, sentence_of
from aspectra.records import Opinion, Parse, Result
from aspectra.text import Sentence, split_sentences, split_words
from aspectra.text.alignment import home
from aspectra.text.sentences import MAX_WORDS


class Question(NamedTuple):
    record: int
    position: int  # among the opinions of its record
    opinion: Opinion
    span: tuple[int, int] = (0, 0)
    """The first and last word of a term."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A stretch of text, and what is asked about it."""

    words: Words
    questions: tuple[Question, ...]
    parse: Parse | None = None

    def term(self, question: Question) -> Words:
        return self.words[question.span[0] : question.span[1] + 1]

    def split(self, size: int) -> Iterator[Reading]:
        """The same words, with at most `size` questions at a time."""
        for start in range(0, len(self.questions), size):
            yield replace(self, questions=self.questions[start : start + size])


def category_of(opinion: Opinion) -> str:
    """An opinion without a category is asked by the words of its aspect."""
    return (opinion.category or (opinion.aspect.text if opinion.aspect else "")).lower()


def category_readings(records: Sequence[Result], categories: Sequence[str]) -> list[Reading]:
    """A category has no place in its text, so the whole text is read."""
    readings = []
    for index, record in enumerate(records):
        asked = enumerate(record.opinions)
        questions = [Question(index, i, o) for i, o in asked if category_of(o) in categories]
        if questions and (words := split_words(record.text).words):
            readings.append(Reading(tuple(words), tuple(questions)))
    return readings


def term_readings(
    records: Sequence[Result], parser: Parser | None = None, own_parses: bool = False
) -> list[Reading]:
    """The sentences that hold an aspect, parsed if there is a parser. No other is parsed.

    An implicit aspect is asked by the words of its expression.
    """
    found: list[tuple[Sentence, list[Question], Parse | None]] = []
    for index, record in enumerate(records):
        own = record.parse if own_parses else None
        if own and len(own.words) > MAX_WORDS:
            own = None
        sentences = [sentence_of(own.words)] if own else split_sentences(record.text)
        asked = defaultdict(list)
        for position, opinion in enumerate(record.opinions if sentences else ()):
            if term := opinion.aspect or opinion.expression:
                at = home(sentences, term)
                if span := sentences[at].locate(term):
                    asked[at].append(Question(index, position, opinion, span))
        found += [(sentences[at], questions, own) for at, questions in asked.items()]
    unparsed = [sentence for sentence, _, own in found if not own]
    parses = iter(parser.parse_sentences(unparsed) if parser else ())
    return [
        Reading(tuple(sentence.words), tuple(questions), own or next(parses, None))
        for sentence, questions, own in found
    ]

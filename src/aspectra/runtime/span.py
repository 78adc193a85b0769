"""Runs the span model over texts, whichever engine does the arithmetic."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pydantic import Field

from aspectra.records import POLARITIES, Opinion, Result, Span
from aspectra.runtime.decoding import IMPLICIT, Bounds, Finding, Scores, calibrate, decode
from aspectra.runtime.folder import Settings
from aspectra.text import Sentence, split_sentences
from aspectra.text.alignment import home
from aspectra.text.pieces import Indices, PieceBatch, PieceEncoder, Pieces, stack

DEFAULT_CONVENTION = "aspectra"
BATCH_PIECES = 512

Engine = Callable[[PieceBatch, Indices, Indices], Scores]
"""Scores sentences of one length, given their conventions and [sentence, first, last] rows."""


class SpanConfig(Settings):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    conventions: dict[str, float] = Field(default={DEFAULT_CONVENTION: 0.5}, min_length=1)
    """The confidence threshold of each labelling convention. The first is the default."""
    calibration: tuple[float, float] = (1.0, 0.0)
    """Platt's slope and intercept, for the log-odds of the default convention's confidences."""
    categories: tuple[str, ...] = ()
    max_span_words: int = 12
    detector_size: int = 128
    hidden_size: int = 256
    dropout: float = 0.1


class _Query(NamedTuple):
    pieces: Pieces
    convention: int
    given: tuple[Bounds, ...] = ()


class SpanPredictor:
    """Extracts opinions and classifies given aspects.

    Only sentences of exactly the same length share a batch. No time goes on padding, and the
    arithmetic for a sentence is the same whatever stands beside it.
    """

    def __init__(
        self,
        config: SpanConfig,
        pieces: PieceEncoder,
        engine: Engine,
        workers: Callable[[], Executor] | None = None,
    ) -> None:
        self.config = config
        self.pieces = pieces
        self._engine = engine
        self._workers = workers
        self._conventions = {name: index for index, name in enumerate(config.conventions)}
        self._thresholds = list(config.conventions.values())

    def extract(self, records: Sequence[Result]) -> list[list[Opinion]]:
        asked: list[tuple[int, Sentence, _Query]] = []

        def queries() -> Iterator[_Query]:
            for index, record in enumerate(records):
                for sentence in split_sentences(record.text):
                    query = self._query(record, sentence)
                    asked.append((index, sentence, query))
                    yield query

        findings = self._run(queries(), lambda scores, batch: decode(scores, len(batch)))
        opinions: list[list[Opinion]] = [[] for _ in records]
        for index, sentence, query in asked:
            for finding in sorted(findings[query], key=_reading_order):
                anchor = finding.expression[0] or finding.aspect[0] or sentence.core.start + 1
                confidence = finding.confidence
                if query.convention == 0:
                    confidence = calibrate(confidence, *self.config.calibration)
                if confidence >= self._thresholds[query.convention] and anchor - 1 in sentence.core:
                    text = records[index].text
                    opinions[index].append(self._opinion(text, sentence, finding, confidence))
        return opinions

    def classify(self, records: Sequence[Result]) -> list[list[Opinion]]:
        asked: list[tuple[int, list[int], _Query]] = []
        for index, record in enumerate(records):
            sentences = split_sentences(record.text)
            positions = defaultdict(list)
            for position, opinion in enumerate(record.opinions if sentences else ()):
                positions[home(sentences, opinion.aspect or opinion.expression)].append(position)
            for at, own in positions.items():
                given = tuple(bounds(sentences[at], record.opinions[i].aspect) for i in own)
                asked.append((index, own, self._query(record, sentences[at], given)))

        def by_sentence(scores: Scores, batch: list[_Query]) -> list[list[list[float]]]:
            rows = iter(scores.given.tolist())
            return [[next(rows) for _ in query.given] for query in batch]

        answers = self._run((query for *_, query in asked), by_sentence)
        opinions = [[replace(o, polarity=None) for o in record.opinions] for record in records]
        for index, own, query in asked:
            for position, row in zip(own, answers[query], strict=True):
                opinions[index][position] = replace(
                    opinions[index][position],
                    polarity=POLARITIES[row.index(max(row))],
                    confidence=round(max(row), 3),
                )
        return opinions

    def score(self, records: Sequence[Result]) -> list[Scores]:
        """All that the model says of each record's first sentence, with its aspects as given."""
        queries = []
        for record in records:
            sentence = split_sentences(record.text)[0]
            given = tuple(bounds(sentence, opinion.aspect) for opinion in record.opinions)
            queries.append(self._query(record, sentence, given))

        def by_sentence(scores: Scores, batch: list[_Query]) -> list[Scores]:
            given = np.split(scores.given, np.cumsum([len(query.given) for query in batch]))
            pairs, link, polarity, category, _ = scores
            own = (pairs[:, 0] == row for row in range(len(batch)))
            return [
                Scores(pairs[rows], link[rows], polarity[rows], category[rows], given[row])
                for row, rows in enumerate(own)
            ]

        answers = self._run(queries, by_sentence)
        return [answers[query] for query in queries]

    def covers(self, opinion: Opinion) -> bool:
        return opinion.aspect is not None and opinion.polarity in POLARITIES

    def _query(self, record: Result, sentence: Sentence, given: tuple[Bounds, ...] = ()) -> _Query:
        convention = self._conventions.get(record.convention or "", 0)
        return _Query(self.pieces.encode(sentence.words), convention, given)

    def _run[T](
        self, queries: Iterable[_Query], read: Callable[[Scores, list[_Query]], Sequence[T]]
    ) -> dict[_Query, T]:
        """Answer each distinct query. A batch starts once full, while later ones are tokenised."""
        answers: dict[_Query, T] = {}

        def answer(batch: list[_Query]) -> None:
            given = [(row, *span) for row, query in enumerate(batch) for span in query.given]
            scores = self._engine(
                stack([query.pieces for query in batch]),
                np.array([query.convention for query in batch], np.int64),
                np.array(given, np.int64).reshape(-1, 3),
            )
            answers.update(zip(batch, read(scores, batch), strict=True))

        running: list[Future[None]] = []
        for batch, alone in _batches(queries):
            if self._workers is None or alone:
                answer(batch)
            else:
                running.append(self._workers().submit(answer, batch))
        for future in running:
            future.result()
        return answers

    def _opinion(
        self, text: str, sentence: Sentence, finding: Finding, confidence: float
    ) -> Opinion:
        aspect, expression = (
            sentence.span(text, first - 1, last - 1) if first else None
            for first, last in (finding.aspect, finding.expression)
        )
        categories = self.config.categories
        return Opinion(
            aspect,
            expression,
            POLARITIES[finding.polarity],
            round(confidence, 3),
            category=categories[finding.category] if categories else None,
        )


def bounds(sentence: Sentence, span: Span | None) -> Bounds:
    """A span as the model numbers words. One that lies outside the sentence is implicit in it."""
    found = sentence.locate(span) if span else None
    return (found[0] + 1, found[1] + 1) if found else IMPLICIT


def _reading_order(finding: Finding) -> tuple[int, Bounds, Bounds]:
    start = min(filter(None, (finding.aspect[0], finding.expression[0])), default=0)
    return start, finding.aspect, finding.expression


def _batches(queries: Iterable[_Query]) -> Iterator[tuple[list[_Query], bool]]:
    """Batches of distinct queries of one length, and whether each is the only batch."""
    seen: set[_Query] = set()
    waiting: defaultdict[int, list[_Query]] = defaultdict(list)
    for query in queries:
        if query not in seen:
            seen.add(query)
            length = len(query.pieces.ids)
            waiting[length].append(query)
            if len(waiting[length]) * length >= BATCH_PIECES:
                yield waiting.pop(length), False
    # Largest first, so that the workers finish together.
    for length in sorted(waiting, key=lambda length: -length * len(waiting[length])):
        yield waiting[length], len(waiting[length]) == len(seen)

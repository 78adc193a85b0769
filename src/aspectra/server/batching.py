"""Texts from many requests, analysed together."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from aspectra.analyzer import Analyzer
from aspectra.records import Result
from aspectra.runtime.session import cores
from aspectra.runtime.span import SpanPredictor
from aspectra.text import split_sentences

BATCH_CHARACTERS = 30_000
"""About half a second of work, which is how long a large request can hold up a small one."""
_IN_FLIGHT = 2  # while one batch ends on one core, the next keeps the others busy
_SHORT = 400  # characters, beyond which a text is not split merely to be measured


class _Waiting(NamedTuple):
    texts: Sequence[object]
    answer: asyncio.Future[list[Result]]
    length: int | None
    """In pieces, if this is a lone sentence."""


class Batcher:
    """No request waits for company: a batch is whatever arrived while the last one ran."""

    def __init__(self, analyzer: Analyzer, on_batch: Callable[[int], None]) -> None:
        self._analyzer = analyzer
        self._on_batch = on_batch
        self._waiting: list[_Waiting] = []
        self._workers: set[asyncio.Task[None]] = set()

    async def analyze(self, texts: Sequence[object]) -> list[Result]:
        """A large request queues one slice at a time, so that others pass between them."""
        results: list[Result] = []
        for part in _slices(texts):
            answer = asyncio.get_running_loop().create_future()
            self._waiting.append(_Waiting(part, answer, self._length(part)))
            self._workers = {worker for worker in self._workers if not worker.done()}
            if len(self._workers) < _IN_FLIGHT:
                self._workers.add(asyncio.create_task(self._work()))
            results += await answer
        return [replace(result, row=row) for row, result in enumerate(results, 1)]

    def _length(self, texts: Sequence[object]) -> int | None:
        match self._analyzer.predictor, texts:
            case SpanPredictor(pieces=pieces), [str(text)] if len(text) < _SHORT:
                if len(sentences := split_sentences(text)) == 1:
                    return len(pieces.encode(sentences[0].words).ids)
        return None

    def _take(self) -> list[_Waiting]:
        """The oldest requests.

        The span model takes one call for each length of sentence. So while only lone sentences
        wait, the oldest go with all of their length, and the other lengths go on filling up.
        """
        lengths = list(dict.fromkeys(each.length for each in self._waiting))
        wanted = set(lengths if None in lengths else lengths[: cores()])
        batch, left, size = [], [], 0
        for each in self._waiting:
            if each.length in wanted and size < BATCH_CHARACTERS:
                batch.append(each)
                size += sum(map(_cost, each.texts))
            else:
                left.append(each)
        self._waiting = left
        return batch

    async def _work(self) -> None:
        while batch := self._take():
            texts = [text for each in batch for text in each.texts]
            self._on_batch(len(texts))
            try:
                results = iter(await asyncio.to_thread(list, self._analyzer.analyze_many(texts)))
            except Exception as error:  # a bad text has a status, so this is the model's fault
                for _, answer, _ in batch:
                    if not answer.cancelled():
                        answer.set_exception(error)
                continue
            for part, answer, _ in batch:
                own = list(islice(results, len(part)))
                if not answer.cancelled():
                    answer.set_result(own)


def _cost(text: object) -> int:
    return 10 + (len(text) if isinstance(text, str) else 0)


def _slices(texts: Sequence[object]) -> Iterator[Sequence[object]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += _cost(text)
        if size >= BATCH_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0

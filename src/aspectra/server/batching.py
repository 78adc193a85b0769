"""Texts from many requests, analysed together."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from aspectra.analyzer import Analyzer
from aspectra.records import Result

BATCH_CHARACTERS = 30_000
"""About half a second of work, which is how long a large request can hold up a small one."""
_IN_FLIGHT = 2  # while one batch ends on one core, the next keeps the others busy

_Waiting = tuple[Sequence[object], asyncio.Future[list[Result]]]


class Batcher:
    """No request waits for company: a batch is whatever arrived while the last one ran."""

    def __init__(self, analyzer: Analyzer, on_batch: Callable[[int], None]) -> None:
        self._analyzer = analyzer
        self._on_batch = on_batch
        self._waiting: deque[_Waiting] = deque()
        self._workers: set[asyncio.Task[None]] = set()

    async def analyze(self, texts: Sequence[object]) -> list[Result]:
        """A large request queues one slice at a time, so that others pass between them."""
        results: list[Result] = []
        for part in _slices(texts):
            answer = asyncio.get_running_loop().create_future()
            self._waiting.append((part, answer))
            self._workers = {worker for worker in self._workers if not worker.done()}
            if len(self._workers) < _IN_FLIGHT:
                self._workers.add(asyncio.create_task(self._work()))
            results += await answer
        return [replace(result, row=row) for row, result in enumerate(results, 1)]

    async def _work(self) -> None:
        while self._waiting:
            batch, size = [], 0
            while self._waiting and size < BATCH_CHARACTERS:
                batch.append(self._waiting.popleft())
                size += sum(map(_cost, batch[-1][0]))
            texts = [text for part, _ in batch for text in part]
            self._on_batch(len(texts))
            try:
                results = iter(await asyncio.to_thread(list, self._analyzer.analyze_many(texts)))
            except Exception as error:  # a bad text has a status, so this is the model's fault
                for _, answer in batch:
                    if not answer.cancelled():
                        answer.set_exception(error)
                continue
            for part, answer in batch:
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

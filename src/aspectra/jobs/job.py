"""Analyse one export, in a run that can be stopped and taken up again."""

import errno
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.jobs.cluster import RayAnalyzer
from aspectra.jobs.journal import Journal, open_journal
from aspectra.jobs.model import Model
from aspectra.jobs.outputs import Outputs
from aspectra.records import Result
from aspectra.tables import Layout, Review, ReviewFolder, Reviews
from aspectra.tables.results import SavedResults

if TYPE_CHECKING:
    from aspectra.report import Summary

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Observer:
    """Is told how a run goes. Override what you need."""

    def opened(self, reviews: Reviews | ReviewFolder) -> None:
        """The columns have been found."""

    def result(self, result: Result, resumed: bool) -> None:
        """The next row is done; `resumed` if by an earlier run."""

    def analysed(self) -> None:
        """Every row is done, and the outputs are about to be written."""


def analyze_reviews(
    analyzer: Analyzer | RayAnalyzer, reviews: Iterable[Review]
) -> Iterator[Result]:
    """One result for each review, lazily and in order."""
    ahead, behind = tee(reviews)
    results = analyzer.analyze_records(review.record for review in ahead)
    return (review.placed(result) for result, review in zip(results, behind, strict=True))


def run(
    source: Path,
    outputs: Outputs,
    layout: Layout | None = None,
    model: Model | None = None,
    *,
    analyzer: Analyzer | None = None,
    observer: Observer | None = None,
    engine: Literal["local", "ray"] = "local",
) -> Summary | None:
    """Analyse every row of `source`, a file or a folder of files, and write the outputs.

    Results so far are kept beside the first output, and the same call goes on from them.

    Args:
        analyzer: `model`, if it is already loaded.

    Returns:
        The summary, if `outputs` asks for it or for a report.
    """
    layout, model, observer = layout or Layout(), model or Model(), observer or Observer()
    outputs.check(path for path in (source, model.themes) if path)
    layout = replace(layout, keep=(*layout.keep, *outputs.by))
    reviews = ReviewFolder(source, layout) if source.is_dir() else Reviews(source, layout)
    outputs = replace(outputs, by=[reviews.key(name) for name in outputs.by])
    analyzer = analyzer or model.load()
    if outputs.report or outputs.themes or outputs.summary:
        _ = analyzer.theme_finder  # if it is damaged, better to learn that now
    worker = RayAnalyzer(model) if engine == "ray" else analyzer
    observer.opened(reviews)
    if not outputs.files:  # nothing is written, so there is nowhere to keep a journal
        results = _observed(analyze_reviews(worker, reviews), observer)
        if outputs.summary:
            from aspectra.report import summarize

            return summarize(results, themes=model.themes, by=outputs.by, model=analyzer.folder)
        deque(results, maxlen=0)
        return None
    with _journal(reviews, outputs, layout, model) as journal:
        for result in journal.replay(iter(reviews)):
            observer.result(result, resumed=True)
        for result in analyze_reviews(worker, journal.rest):
            journal.add(result)
            observer.result(result, resumed=False)
        observer.analysed()
        return outputs.deliver(SavedResults(journal.path), model, analyzer)


def _observed(results: Iterable[Result], observer: Observer) -> Iterator[Result]:
    for result in results:
        observer.result(result, resumed=False)
        yield result
    observer.analysed()


@contextmanager
def _journal(
    reviews: Reviews | ReviewFolder, outputs: Outputs, layout: Layout, model: Model
) -> Iterator[Journal]:
    target = outputs.files[0].resolve()
    job = (version("aspectra"), reviews.stamp(), layout, model, model.checksum())
    try:
        with open_journal(target.with_name(f".{target.name}.partial"), repr(job)) as journal:
            yield journal
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise AspectraError(
            f"There is no room to write {outputs.files[0]} ({error.strerror}). The work so far is "
            "kept: make room, and give the same command again."
        ) from error

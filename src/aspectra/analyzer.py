"""`load` and the Analyzer: texts in, results out, whatever the model's family."""

import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from aspectra.errors import AspectraError, did_you_mean
from aspectra.models import family
from aspectra.records import Opinion, Result
from aspectra.runtime.folder import BUNDLED, WEIGHTS, Manifest, read_manifest
from aspectra.runtime.session import open_span_model
from aspectra.runtime.span import SpanPredictor
from aspectra.runtime.tasks import Classifier, Extractor, Predictor

FIRST_CHUNK = 2_000
LAST_CHUNK = 400_000
"""Characters read at a time. Chunks start small, for a quick first result, and double."""
_ROW_COST = 40  # in characters, so that a run of blank rows also fills a chunk


class Analyzer:
    """Finds opinions in texts. `aspectra.load` makes one, and threads may share it."""

    def __init__(
        self,
        predictor: Predictor,
        folder: Path,
        manifest: Manifest,
        *,
        classifier: Classifier | None = None,
        convention: str | None = None,
    ) -> None:
        self.predictor = predictor
        self.folder = folder
        self.family = manifest.family
        self.language = manifest.language
        self.convention = convention
        self._joined = classifier
        if convention is not None and convention not in self.conventions:
            raise AspectraError(
                f"The model has no convention {convention!r}. It has: "
                f"{', '.join(self.conventions) or 'none'}."
                + did_you_mean(convention, self.conventions)
            )

    @property
    def conventions(self) -> list[str]:
        """The labelling conventions that the model can follow, its default first."""
        if isinstance(self.predictor, SpanPredictor):
            return list(self.predictor.config.conventions)
        return []

    def analyze(self, text: str | None) -> Result:
        """The opinions in one text of any length."""
        return next(self.analyze_many([text]))

    def analyze_many(self, texts: Iterable[object]) -> Iterator[Result]:
        """One result for each text, lazily and in order. None and NaN are `empty`."""
        if isinstance(texts, str | bytes):
            raise TypeError("analyze_many takes an iterable of texts; use analyze for one text")
        return self.analyze_records(_record(text, row) for row, text in enumerate(texts, 1))

    def analyze_records(self, records: Iterable[Result]) -> Iterator[Result]:
        """Fill in the opinions and status of records that bring their own row and meta."""
        extractor = self.predictor
        if not isinstance(extractor, Extractor):
            raise AspectraError(
                f"A {self.family} model judges given aspects and finds none itself. Name the "
                "aspects, or join it to an extractor as that model's classifier."
            )
        return (result for chunk in _chunks(records) for result in self._analyze(extractor, chunk))

    def _analyze(self, extractor: Extractor, chunk: Sequence[Result]) -> list[Result]:
        results = [replace(record, opinions=[]) for record in chunk]
        for result in results:
            if result.status == "ok" and not result.text.strip():
                result.status = "empty"
        self._fill(extractor, [result for result in results if result.status == "ok"])
        return results

    def _fill(self, extractor: Extractor, results: Sequence[Result]) -> None:
        asked = [replace(result, convention=self.convention) for result in results]
        try:
            found = extractor.extract(asked)
            if self._joined:
                found = _with_polarities(self._joined, asked, found)
        except AspectraError:
            raise  # a fault of the set-up, which every row would meet
        except Exception as error:
            if len(results) == 1:
                results[0].status, results[0].error = "error", f"{type(error).__name__}: {error}"
            else:  # halve the chunk until the bad text stands alone
                self._fill(extractor, results[: len(results) // 2])
                self._fill(extractor, results[len(results) // 2 :])
        else:
            for result, opinions in zip(results, found, strict=True):
                result.opinions = opinions


def load(
    model: str | PathLike[str] | None = None,
    *,
    classifier: str | PathLike[str] | None = None,
    convention: str | None = None,
    device: str = "cpu",
    threads: int | None = None,
) -> Analyzer:
    """Load the bundled English model, or a model folder of any family.

    Args:
        model: A folder that `aspectra train` wrote.
        classifier: A second folder, whose model gives the polarity of each aspect found.
        convention: Follow a benchmark's labelling rules in place of the model's default.
        device: "cpu" or "cuda".
        threads: How many cores an exported model uses; all of them by default.
    """
    if device not in ("cpu", "cuda"):
        raise AspectraError(f"There is no device {device!r}. Use 'cpu' or 'cuda'.")
    folder = BUNDLED if model is None else Path(model)
    manifest = read_manifest(folder)
    joined = None
    if classifier is not None:
        joined = load(classifier, device=device, threads=threads).predictor
        if not isinstance(joined, Classifier):
            raise AspectraError(
                f"{classifier} predicts no polarity. Use span, gcae, bigcn or rgat."
            )
    predictor = _open(folder, manifest, device, threads)
    return Analyzer(predictor, folder, manifest, classifier=joined, convention=convention)


def _open(folder: Path, manifest: Manifest, device: str, threads: int | None) -> Predictor:
    if manifest.family == "span" and not (folder / WEIGHTS).exists():
        return open_span_model(folder, manifest, device, threads)
    model = family(manifest.family).load(folder, manifest)
    from aspectra.models.base import torch_device

    return model.to(torch_device(device)).predictor()


def _record(value: object, row: int) -> Result:
    if isinstance(value, str):
        return Result(value, row=row)
    # NaN, and the missing values of pandas
    if value is None or str(value) in ("nan", "<NA>", "NaT"):
        return Result("", row=row)
    if isinstance(value, numbers.Real):
        return Result(str(value), row=row)
    return Result("", status="error", row=row, error=f"expected text, not {type(value).__name__}")


def _chunks(records: Iterable[Result]) -> Iterator[list[Result]]:
    chunk: list[Result] = []
    size, limit = 0, FIRST_CHUNK
    for record in records:
        chunk.append(record)
        size += len(record.text) + _ROW_COST
        if size >= limit:
            yield chunk
            chunk, size, limit = [], 0, min(2 * limit, LAST_CHUNK)
    if chunk:
        yield chunk


def _with_polarities(
    classifier: Classifier, records: Sequence[Result], found: Sequence[list[Opinion]]
) -> list[list[Opinion]]:
    """The extractor's opinions with the classifier's polarities, as sure as both together."""
    judged = classifier.classify(
        [replace(r, opinions=f) for r, f in zip(records, found, strict=True)]
    )
    return [
        [
            replace(new, confidence=round((old.confidence or 1) * (new.confidence or 1), 3))
            if new.polarity
            else old
            for old, new in zip(before, after, strict=True)
        ]
        for before, after in zip(found, judged, strict=True)
    ]

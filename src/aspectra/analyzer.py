"""`load` and the Analyzer: texts in, results out, whatever the model's family."""

import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from aspectra.aspects import NamedAspects, check_aspects
from aspectra.errors import AspectraError, did_you_mean
from aspectra.models import family
from aspectra.records import Opinion, Result
from aspectra.runtime.folder import BUNDLED, WEIGHTS, Manifest, read_manifest
from aspectra.runtime.session import open_span_model
from aspectra.runtime.span import SpanPredictor
from aspectra.runtime.tasks import Classifier, Extractor, Predictor
from aspectra.text.language import is_foreign
from aspectra.themes import ThemeFinder, Themes, open_themes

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
        themes: Themes | None = None,
        aspects: Iterable[str] | None = None,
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
        if themes is not None and aspects is not None:
            raise AspectraError(
                "Give themes or aspects, not both: a named aspect is the theme of its opinions."
            )
        self._label = None if themes is None else self.theme_finder.labeller(themes)
        self._aspects = None if aspects is None else self._named(aspects)

    @cached_property
    def theme_finder(self) -> ThemeFinder:
        """Discovers and assigns themes in this model's language."""
        return open_themes(self.folder)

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
        if self._aspects is None and not isinstance(self.predictor, Extractor):
            raise AspectraError(
                f"A {self.family} model judges given aspects and finds none itself. Name the "
                "aspects, or join it to an extractor as that model's classifier."
            )
        return (r for chunk in _chunks(records) for r in self._analyze(chunk, self._aspects))

    def classify(self, text: str | None, aspects: Iterable[str]) -> dict[str, list[Opinion]]:
        """The opinions on each named aspect. An empty list means that it is not mentioned."""
        named = self._named(aspects)
        [result] = self._analyze([_record(text, 1)], named)
        if result.status in ("unsupported_language", "error"):  # neither is "not mentioned"
            cause = result.error or f"it is not in the model's language, {self.language!r}"
            raise AspectraError(f"Cannot classify {text!r:.60}: {cause}.")
        return {name: [o for o in result.opinions if o.theme == name] for name in named.names}

    def _named(self, aspects: Iterable[str]) -> NamedAspects:
        own = self.predictor if isinstance(self.predictor, Classifier) else None
        extracts = isinstance(self.predictor, Extractor)
        table = self.theme_finder.table
        return NamedAspects(check_aspects(aspects), table, self._joined or own, extracts)

    def _analyze(self, chunk: Sequence[Result], aspects: NamedAspects | None) -> list[Result]:
        results = [replace(record, opinions=[]) for record in chunk]
        for result in results:
            if result.status == "ok" and not result.text.strip():
                result.status = "empty"
            elif result.status == "ok" and is_foreign(result.text, self.language):
                result.status = "unsupported_language"
        self._fill([result for result in results if result.status == "ok"], aspects)
        return self._label(results) if self._label and not aspects else results

    def _opinions(
        self, results: Sequence[Result], aspects: NamedAspects | None
    ) -> list[list[Opinion]]:
        asked = [replace(result, convention=self.convention) for result in results]
        found: list[list[Opinion]] = [[] for _ in asked]
        if isinstance(self.predictor, Extractor):
            found = self.predictor.extract(asked)
            if self._joined:
                found = _with_polarities(self._joined, asked, found)
        return aspects.select(_with_opinions(asked, found)) if aspects else found

    def _fill(self, results: Sequence[Result], aspects: NamedAspects | None) -> None:
        try:
            found = self._opinions(results, aspects)
        except AspectraError:
            raise  # a fault of the set-up, which every row would meet
        except Exception as error:
            if len(results) == 1:
                results[0].status, results[0].error = "error", f"{type(error).__name__}: {error}"
            else:  # halve the chunk until the bad text stands alone
                self._fill(results[: len(results) // 2], aspects)
                self._fill(results[len(results) // 2 :], aspects)
        else:
            for result, opinions in zip(results, found, strict=True):
                result.opinions = opinions


def load(
    model: str | PathLike[str] | None = None,
    *,
    themes: Themes | None = None,
    aspects: Iterable[str] | None = None,
    classifier: str | PathLike[str] | None = None,
    convention: str | None = None,
    device: str = "cpu",
    threads: int | None = None,
) -> Analyzer:
    """Load the bundled English model, or a model folder of any family.

    Args:
        model: A folder that `aspectra train` wrote.
        themes: Give each opinion one of these themes, or none: a themes file, a mapping of
            names to descriptions, or a list of names.
        aspects: Give only the opinions on these aspects, each with the name as its `theme`.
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
        second = load(classifier, device=device, threads=threads).predictor
        joined = second if isinstance(second, Classifier) else None
        if joined is None:
            raise AspectraError(
                f"{classifier} predicts no polarity. Use span, gcae, bigcn or rgat."
            )
    predictor = _open(folder, manifest, device, threads)
    return Analyzer(
        predictor,
        folder,
        manifest,
        classifier=joined,
        convention=convention,
        themes=themes,
        aspects=aspects,
    )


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


def _with_opinions(records: Sequence[Result], found: Sequence[list[Opinion]]) -> list[Result]:
    return [replace(record, opinions=own) for record, own in zip(records, found, strict=True)]


def _with_polarities(
    classifier: Classifier, records: Sequence[Result], found: Sequence[list[Opinion]]
) -> list[list[Opinion]]:
    """The extractor's opinions with the classifier's polarities, as sure as both together."""
    judged = classifier.classify(_with_opinions(records, found))
    return [
        [
            replace(new, confidence=round((old.confidence or 1) * (new.confidence or 1), 3))
            if new.polarity
            else old
            for old, new in zip(before, after, strict=True)
        ]
        for before, after in zip(found, judged, strict=True)
    ]

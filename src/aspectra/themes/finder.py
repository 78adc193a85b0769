"""`open_themes`, and what can be done with the table that it opens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.records import Result
from aspectra.runtime.folder import BUNDLED, read_manifest
from aspectra.themes.discovery import MAX_DISCOVERED, discover
from aspectra.themes.lists import Themes, check_themes
from aspectra.themes.scoring import Scorer, embed_opinions, wordings
from aspectra.themes.table import FOLDER, Table

_BLOCK = 1_024
"""Results, and opinions, handled at a time."""


class ThemeFinder:
    """Discovers and assigns themes. It reads only results, and never runs the model."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def discover(self, results: Iterable[Result], limit: int = MAX_DISCOVERED) -> dict[str, str]:
        """Names and descriptions of up to `limit` themes, the largest first."""
        return discover(self.table, results, limit)

    def assign(self, results: Iterable[Result], themes: Themes) -> Iterator[Result]:
        """Copies of the results, lazily, in which each opinion has one of `themes` or None."""
        label = self.labeller(themes)
        return (result for block in _blocks(results) for result in label(block))

    def labeller(self, themes: Themes) -> Callable[[Sequence[Result]], list[Result]]:
        """`assign` for one batch after another, with the themes prepared once."""
        checked = check_themes(themes)
        scorer = Scorer(self.table, checked)
        names = [*checked, None]

        def label(results: Sequence[Result]) -> list[Result]:
            worded = [wording for result in results for wording in wordings(result)]
            chosen = (
                names[index]
                for start in range(0, len(worded), _BLOCK)
                for index in scorer.choose(
                    embed_opinions(self.table, worded[start : start + _BLOCK])
                )
            )
            return [
                replace(result, opinions=[replace(o, theme=next(chosen)) for o in result.opinions])
                for result in results
            ]

        return label


def open_themes(model_folder: str | PathLike[str] | None = None) -> ThemeFinder:
    """The themes of a model folder's language; English by default."""
    folder = BUNDLED if model_folder is None else Path(model_folder)
    if not (folder / FOLDER).exists():
        if (language := read_manifest(folder).language) != "en":
            raise AspectraError(
                f"The model folder {folder} has no {FOLDER} folder for its language, {language!r}. "
                "Copy the whole folder again, or train the model again."
            )
        folder = BUNDLED
    return ThemeFinder(Table.load(folder / FOLDER))


def _blocks(results: Iterable[Result]) -> Iterator[list[Result]]:
    block: list[Result] = []
    size = 0
    for result in results:
        block.append(result)
        size += len(result.opinions) or 1
        if size >= _BLOCK:
            yield block
            block, size = [], 0
    yield block

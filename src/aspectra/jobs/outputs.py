"""What is made of a job's results: a table, a report, a themes file and a summary."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.jobs.model import Model
from aspectra.tables import write_results
from aspectra.tables.results import JSON_LINES, SavedResults, check_format
from aspectra.themes import read_themes, write_themes

if TYPE_CHECKING:
    from aspectra.report import Summary


@dataclass(frozen=True)
class Outputs:
    results: Path | None = None
    report: Path | None = None
    themes: Path | None = None
    by: Sequence[str] = ()
    """Columns to compare by in the report and summary."""
    summary: bool = False
    """Whether to return the summary even without a report."""

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.results, self.report, self.themes) if path]

    def check(self, inputs: Iterable[Path]) -> None:
        """Refuse before the work begins what could not be written, or would destroy an input."""
        if self.results:
            check_format(self.results)
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise AspectraError(f"The report {self.report} is a web page. End its name in .html.")
        sources = [source for source in inputs if source.exists()]
        for place, path in enumerate(self.files):
            if path.exists() and any(map(path.samefile, sources)):
                raise AspectraError(f"{path} is an input of this run. Write to another file.")
            if any(s.is_dir() and s.resolve() in path.resolve().parents for s in sources):
                raise AspectraError(f"{path} is in the folder being read. Write it elsewhere.")
            if path.resolve() in map(Path.resolve, self.files[:place]):
                raise AspectraError(f"{path} is named for two outputs. Give each its own file.")
            if path.exists() and not path.is_file():
                raise AspectraError(f"{path} is a folder or a device. Name a file to write.")
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise AspectraError(f"Cannot write {path} in {folder}. Choose another folder.")

    def deliver(self, results: SavedResults, model: Model, analyzer: Analyzer) -> Summary | None:
        """Write each file from the finished results, whose own folder takes the drafts."""
        summarised = bool(self.report or self.summary)
        themes = read_themes(model.themes) if model.themes else None
        discover = not themes and not model.aspects and (summarised or self.themes)
        if discover:
            themes = analyzer.theme_finder.discover(results) or None
        if self.themes:
            write_themes(themes or dict.fromkeys(model.aspects or (), ""), self.themes)
        summary = None
        if summarised:
            from aspectra.report import summarize, write_report

            summary = summarize(results, themes=themes, by=self.by, model=analyzer.folder)
            if self.report:
                write_report(summary, self.report)
        if self.results:
            draft = results.path.with_name(f"table{self.results.suffix}")
            if discover and themes:  # so that the table and the report speak of the same themes
                write_results(analyzer.theme_finder.assign(results, themes), draft)
            elif self.results.suffix.lower() in JSON_LINES:
                draft = results.path
            else:
                write_results(results, draft)
            draft.replace(self.results.resolve())
        return summary

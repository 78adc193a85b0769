"""Count opinions by theme, and show the counts as tables, a page or terminal text."""

from aspectra.report.page import write_report
from aspectra.report.summary import Summary, summarize
from aspectra.report.terminal import print_summary

__all__ = ["Summary", "print_summary", "summarize", "write_report"]

"""Aspect-based sentiment analysis: reviews in, opinions out."""

from aspectra.analyzer import Analyzer, load
from aspectra.errors import AspectraError
from aspectra.records import Opinion, Result, Span

__all__ = ["Analyzer", "AspectraError", "Opinion", "Result", "Span", "load"]

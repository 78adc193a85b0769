"""Aspectra's own family: one encoder pass gives every opinion of a sentence."""

from aspectra.models.span.model import SpanModel

__all__ = ["SpanModel"]

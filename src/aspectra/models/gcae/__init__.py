"""GCAE: Xue and Li, "Aspect Based Sentiment Analysis with Gated Convolutional Networks", 2018."""

from aspectra.models.gcae.model import GCAE, GCAEConfig

__all__ = ["GCAE", "GCAEConfig"]

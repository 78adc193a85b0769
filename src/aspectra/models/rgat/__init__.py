"""RGAT: Bai, Liu and Zhang, "Investigating Typed Syntactic Dependencies for Targeted Sentiment
Classification Using Graph Attention Neural Network", 2021."""

from aspectra.models.rgat.model import RGAT, RGATConfig

__all__ = ["RGAT", "RGATConfig"]

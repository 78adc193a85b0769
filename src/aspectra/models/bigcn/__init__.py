"""BiGCN: Zhang and Qian, "Convolution over Hierarchical Syntactic and Lexical Graphs", 2020."""

from aspectra.models.bigcn.model import BiGCN, BiGCNConfig

__all__ = ["BiGCN", "BiGCNConfig"]

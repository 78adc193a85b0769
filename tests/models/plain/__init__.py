"""Each classifier as its equations read, on a model's own weights: dense, padded, nothing shared.

The tests hold the real networks to these, and `benchmarks/families.py` times them against these.
"""

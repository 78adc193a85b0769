"""Labelled data: file formats, the public benchmarks, and leakage between them."""

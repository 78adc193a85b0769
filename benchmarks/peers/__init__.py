"""The systems that Aspectra is timed against.

Each module has `load()`, whose result takes a list of texts and counts the aspects in them.
PyABSA and SetFit run in venvs of their own, where nothing of Aspectra can be imported, and work in
their own folder under runs/peers. Their weights are stand-ins, good for timing and nothing else.
"""

from pathlib import Path
from typing import TypedDict

PEERS = Path(__file__).parent.parent.parent / "runs" / "peers"
BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# In a peer's folder
PYTHON = "venv/bin/python"
LABELS = "labels.json"
WEIGHTS = "weights"
READY = "ready"


class Labelled(TypedDict):
    text: str
    aspects: list[tuple[int, int, str]]
    """Start, end and polarity."""

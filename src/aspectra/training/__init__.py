"""The training loop, evaluation and export."""

"""Export the trained model, and choose its calibration and thresholds on dev data."""

from pathlib import Path

import aspectra
from aspectra.metrics import best_threshold, overlap_match
from aspectra.models.span import SpanModel
from aspectra.runtime.span import DEFAULT_CONVENTION
from aspectra.training.export import export
from recipes.english.calibration import fit_platt
from recipes.english.pool import Pool


def ship(model: SpanModel, pool: Pool, folder: Path) -> None:
    """Write the model into `folder`. Its card and theme table are left as they are."""
    thresholds = model.config.conventions
    dev = [record for record in pool.dev if record.convention == DEFAULT_CONVENTION]

    def configure(**settings: object) -> None:
        model.config = model.config.model_copy(update=settings)
        model.describe(folder)

    export(model, folder, pool.records)
    configure(conventions=thresholds | {DEFAULT_CONVENTION: 0.1})
    configure(calibration=fit_platt(dev, aspectra.load(folder).predictor.extract(dev)))
    # By overlap: a user gains from an opinion whose expression is a word too long.
    found = aspectra.load(folder).predictor.extract(dev)
    threshold = best_threshold(dev, found, 0.5, overlap_match)
    configure(conventions=thresholds | {DEFAULT_CONVENTION: threshold})

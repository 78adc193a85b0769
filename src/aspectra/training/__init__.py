"""Train a model of any family on labelled data. The rest of the package needs PyTorch."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from aspectra.errors import require
from aspectra.training.data import Data, Parts, divide
from aspectra.training.output import Outcome, check_output

if TYPE_CHECKING:
    from aspectra.training.run import Training

__all__ = ["Outcome", "check", "train"]


def train(
    data: Data,
    output: str | PathLike[str],
    *,
    family: str = "span",
    encoder: str | None = None,
    dev: Data | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    device: str = "auto",
    settings: Mapping[str, object] | None = None,
    base: str | PathLike[str] | None = None,
    language: str | None = None,
    quiet: bool = False,
) -> Outcome:
    """Check the labels, train, and write a folder that `aspectra.load` reads.

    With no options it fine-tunes the bundled model, or for labels that are not English starts from
    a multilingual encoder. Called again after it was killed, it goes on from its checkpoint.

    Args:
        data: A labelled file, the name of a benchmark, or records as `Result`s or dictionaries.
        output: A new folder, or one that holds a model to replace.
        family: span, gcae, bigcn, rgat, sdrn or synfue.
        encoder: Train a new model on this Hugging Face encoder, or on these static vectors.
        dev: Data to choose the epoch and to score on; else a benchmark's own, or a held-out part.
        device: "cpu", "cuda" or "auto".
        settings: Fields of the family's configuration and of its `Schedule`.
        base: A span model to fine-tune in place of the bundled one.
        language: The ISO 639-1 code of the labels' language; by default detected.
    """
    folder = Path(output).resolve()
    check_output(folder, [Path(p) for p in (data, dev, encoder) if isinstance(p, str | PathLike)])
    options = {"encoder": encoder, "epochs": epochs, "seed": seed}
    training = _prepared(divide(data, dev), family, base, settings, options, language, quiet)
    training.report()
    return training.run(folder, device)


def check(
    data: Data,
    *,
    family: str = "span",
    encoder: str | None = None,
    dev: Data | None = None,
    settings: Mapping[str, object] | None = None,
    base: str | PathLike[str] | None = None,
    language: str | None = None,
) -> None:
    """Print all that `train` would find in the labels, and train nothing."""
    options = {"encoder": encoder}
    _prepared(divide(data, dev), family, base, settings, options, language).report(shown=None)


def _prepared(
    parts: Parts,
    family: str,
    base: str | PathLike[str] | None,
    settings: Mapping[str, object] | None,
    options: Mapping[str, object],
    language: str | None,
    quiet: bool = False,
) -> Training:
    """PyTorch takes seconds to load, so that waits until the labels are known to be readable."""
    require("train", "torch", "transformers", "onnx")
    from aspectra.training.run import Training
    from aspectra.training.start import Choices

    given = {key: value for key, value in options.items() if value is not None}
    choices = Choices(family, None if base is None else Path(base), {**(settings or {}), **given})
    return Training(parts, choices, language, quiet)

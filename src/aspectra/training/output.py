"""The folder that a run writes: where it may go, and the card that says what is in it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

from aspectra.corpora.notes import Note
from aspectra.errors import AspectraError
from aspectra.evaluation import score_table
from aspectra.metrics import Scores
from aspectra.runtime.folder import BUNDLED, CARD, read_manifest

LOG = "training.json"


@dataclass(frozen=True)
class Outcome:
    """What a run made, and how it scores on the dev data."""

    folder: Path
    family: str
    language: str
    start: str
    """The model or encoder that it started from, in words."""
    n_train: int
    n_dev: int
    before: dict[str, Scores]
    """By task. Empty unless a trained model was fine-tuned."""
    after: dict[str, Scores]
    notes: list[Note]
    """What the check found in the training data."""

    @property
    def lower(self) -> list[str]:
        """The main tasks on which the model scores lower than the one it started from."""
        shared = self.before.keys() & self.after.keys()
        fullest: list[str] = [task for task in ("triplet", "pair") if task in shared]
        main = fullest[:1] or sorted(shared)
        return [task for task in main if _figure(self.after[task]) < _figure(self.before[task])]

    def comparison(self) -> list[str]:
        """The scores as the lines of a table."""
        if not self.before:
            return score_table(self.after)
        lines = [f"{'':20}{'before':>8}{'after':>8}"]
        for task, scores in self.after.items():
            before = f"{100 * _figure(self.before[task]):.1f}" if task in self.before else "-"
            name = f"{task} {'F1' if 'f1' in scores else 'accuracy'}"
            lines.append(f"{name:20}{before:>8}{100 * _figure(scores):8.1f}")
        return lines


def _figure(scores: Scores) -> float:
    return scores["f1"] if "f1" in scores else scores["accuracy"]


def check_output(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Only an empty folder is replaced, or a model with nothing of the user's in it."""
    way_out = "Give -o a new folder."
    if Path.cwd().is_relative_to(folder) or folder.is_relative_to(BUNDLED.parent.resolve()):
        raise AspectraError(f"{folder} is in use, and cannot be replaced. {way_out}")
    for path in inputs:
        if path.exists() and path.resolve().is_relative_to(folder):
            raise AspectraError(f"Writing {folder} would replace {path}. {way_out}")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        try:
            read_manifest(folder)
        except AspectraError:
            raise AspectraError(f"{folder} exists, and is not a model. {way_out}") from None
        if added := _added(folder):
            raise AspectraError(
                f"{folder} holds {added[0]}, which training did not write. Move it, or give -o "
                "a new folder."
            )
    folder.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=folder.parent).close()  # find out now that it cannot be written


def _added(folder: Path) -> list[str]:
    try:
        written = json.loads((folder / LOG).read_bytes())["files"]
    except OSError, ValueError, KeyError:
        return []
    return sorted(set(_files(folder)) - {*written, LOG, ".DS_Store"})


def _files(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir())


def write_card(draft: Path, outcome: Outcome, data: str, details: Mapping[str, object]) -> None:
    """The card for people and the log for programs. Neither quotes a text of the data."""
    table = "\n".join(outcome.comparison())
    scores = (
        f"On {outcome.n_dev:,} dev texts, in percent. Dev data may have chosen the epoch and the "
        f"threshold, so expect a little less on new text.\n\n```text\n{table}\n```"
        if outcome.after
        else "There was too little data to hold any out."
    )
    card = f"""# {outcome.folder.name}

A `{outcome.family}` model for aspect-based sentiment analysis, made by Aspectra \
{version("aspectra")}. Load it with
`aspectra.load(folder)`, or give the folder to `--model`.

- Language: `{outcome.language}`
- Started from: {outcome.start}
- Trained on: {outcome.n_train:,} texts of {data}
- Terms: those of what it started from and of its data apply.

## Scores

{scores}

`{LOG}` has the schedule and the score of each epoch.
"""
    (draft / CARD).write_text(card, encoding="utf-8", errors="replace")
    log = {**details, "before": outcome.before, "after": outcome.after, "files": _files(draft)}
    (draft / LOG).write_text(json.dumps(log, indent=2) + "\n", encoding="utf-8")

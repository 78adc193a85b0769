"""The results file of a family: every finished run, with what is needed to make it again."""

import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from aspectra.errors import AspectraError
from aspectra.files import replacing
from aspectra.metrics import Scores


class Outcome(BaseModel):
    """One finished run. Scores are fractions from 0 to 1."""

    set: str
    variant: str
    seed: int
    command: str
    commit: str
    hardware: str
    finished: str
    cpu_seconds: float | None
    """Of training, with the scoring after each epoch. None for a run that was continued."""
    config: dict[str, Any]
    schedule: dict[str, Any]
    epoch: int
    """The epoch that dev data chose, from 1."""
    curves: dict[str, list[float]]
    """The score after each epoch: on `dev`, and on `test` where the paper chose on that."""
    scores: dict[str, dict[str, Scores]]
    """At the chosen epoch, by test set and task."""

    @property
    def key(self) -> tuple[str, str, int]:
        return self.set, self.variant, self.seed


class _File(BaseModel):
    format_version: int = 1
    runs: list[Outcome]


def read_outcomes(path: Path) -> list[Outcome]:
    try:
        return _File.model_validate_json(path.read_bytes()).runs if path.exists() else []
    except ValidationError as error:
        raise AspectraError(
            f"{path} is not a results file of 'aspectra reproduce'. Choose another folder with -o."
        ) from error


def add_outcome(path: Path, outcome: Outcome) -> None:
    """The file is read afresh, since another process may have finished a run meanwhile."""
    runs = {run.key: run for run in (*read_outcomes(path), outcome)}
    lines = ",\n".join(runs[key].model_dump_json() for key in sorted(runs))
    with replacing(path) as draft:
        draft.write_text(f'{{"format_version": 1, "runs": [\n{lines}\n]}}\n', encoding="utf-8")


def commit() -> str:
    """The commit of the clone that this code runs from, marked if it has uncommitted changes."""
    clone = Path(__file__).parents[3]
    if not (clone / ".git").exists():
        return "unknown"
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(command, cwd=clone, capture_output=True, text=True).stdout.strip()


def hardware(device: str) -> str:
    import torch

    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", about.read_text()) if about.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    if device == "cuda":
        processor = torch.cuda.get_device_name()
    return f"{processor}, {torch.get_num_threads()} thread(s), PyTorch {torch.__version__}"

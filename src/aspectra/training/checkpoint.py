"""The state of a run in one safetensors file, from which a killed run goes on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from aspectra.files import replacing


@dataclass
class Progress:
    """How far a run has come."""

    epoch: int = 0
    step: int = 0
    """Batches done in the current epoch."""
    loss: float = 0.0
    """Their summed loss."""
    seconds: float = 0.0
    """Spent in training steps; scoring is left out."""
    history: list[dict[str, float]] = field(default_factory=list)
    """For each finished epoch: `loss`, `seconds` so far, `dev`, and any watched scores."""

    @property
    def best_epoch(self) -> int:
        """The index of the finished epoch with the best dev score; the last of equals."""
        return max(range(len(self.history)), key=lambda i: (self.history[i]["dev"], i))


@dataclass
class Run:
    model: nn.Module
    optimizer: torch.optim.Optimizer
    fingerprint: str
    """Of the data and settings. A checkpoint of any other run is ignored."""
    progress: Progress = field(default_factory=Progress)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The trained weights of the best epoch."""
    average: dict[str, Tensor] = field(default_factory=dict)
    """Their moving average, if the schedule keeps one."""

    def weights(self) -> dict[str, Tensor]:
        """A copy of the weights that training changes."""
        named = self.model.named_parameters()
        return {name: p.detach().cpu().clone() for name, p in named if p.requires_grad}

    def update_average(self, share: float) -> None:
        """Move the average `share` of the way to the weights as they stand."""
        for name, p in self.model.named_parameters():
            if p.requires_grad:
                start = self.average[name].to(p.device) if name in self.average else p.detach()
                self.average[name] = start.lerp(p.detach(), share)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Lend the model the average of its weights, if there is one."""
        trained = self.weights() if self.average else {}
        self.model.load_state_dict(self.average, strict=False)
        yield
        self.model.load_state_dict(trained, strict=False)

    def save(self, path: Path) -> None:
        groups = {"model": self.weights(), "best": self.best, "average": self.average}
        groups |= {str(i): state for i, state in self.optimizer.state_dict()["state"].items()}
        tensors = {
            f"{g}/{k}": v.contiguous() for g, group in groups.items() for k, v in group.items()
        }
        notes = {"fingerprint": self.fingerprint, "progress": json.dumps(asdict(self.progress))}
        with replacing(path) as draft:
            save_file(tensors, draft, notes)

    def resume(self, path: Path) -> bool:
        """Take up the checkpoint at `path`, if there is one of this very run."""
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as stored:
                notes = stored.metadata()
                if notes["fingerprint"] != self.fingerprint:
                    return False
                for key in stored.keys():  # noqa: SIM118 - not a dict
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
        except FileNotFoundError, SafetensorError:
            return False
        self.model.load_state_dict(groups.pop("model"), strict=False)
        self.best, self.average = groups.pop("best", {}), groups.pop("average", {})
        state = {int(index): group for index, group in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        self.progress = Progress(**json.loads(notes["progress"]))
        return True

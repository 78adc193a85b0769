"""The one training loop that every family shares."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from time import monotonic
from typing import Any

import torch
from tqdm import tqdm

from aspectra.errors import AspectraError
from aspectra.evaluation import selection_score
from aspectra.models.base import Model, Schedule
from aspectra.records import Result
from aspectra.training.checkpoint import Progress, Run

CHECKPOINT_SECONDS = 120
_SORTED_BATCHES = 64

_OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adamw": partial(torch.optim.AdamW, fused=True),
    "adam": partial(torch.optim.Adam, fused=True),
    "adamax": torch.optim.Adamax,
    "adagrad": torch.optim.Adagrad,
}

Draw = Callable[[int], Sequence[Result]]
"""The records of an epoch, for training data that is sampled or augmented afresh each time."""


def fit(
    model: Model[Any, Any],
    train: Sequence[Result] | Draw,
    dev: Sequence[Result],
    schedule: Schedule,
    *,
    checkpoint: Path | None = None,
    watch: Mapping[str, Sequence[Result]] | None = None,
    quiet: bool = False,
) -> Progress:
    """Train, and leave the model with the weights of its best epoch on `dev`.

    Without dev data the last epoch stays. Sets in `watch` are scored into the history after each
    epoch and choose nothing. Given the same `checkpoint` again, a killed run ends as it would have.
    """
    fingerprint = _fingerprint(model, schedule, train(0) if callable(train) else train, dev)
    run = Run(model, _optimizer(model, schedule), fingerprint)
    if checkpoint and run.resume(checkpoint) and not quiet:
        tqdm.write(f"Going on from epoch {run.progress.epoch + 1} of the checkpoint {checkpoint}.")
    progress = run.progress
    fixed = None if callable(train) else model.examples(train)
    saved = monotonic()
    while progress.epoch < schedule.epochs and not _stalled(progress, schedule):
        examples = model.examples(train(progress.epoch)) if callable(train) else fixed
        if not examples:
            raise AspectraError(f"None of the labels can train a {model.family} model.")
        random = Random(f"{schedule.seed}/{progress.epoch}")
        batches = _batches(examples, model.length, schedule.batch_size, random)
        title = f"epoch {progress.epoch + 1}/{schedule.epochs}"
        model.train()
        for batch in tqdm(batches[progress.step :], title, leave=False, disable=quiet or None):
            done = (progress.epoch + (progress.step + 0.5) / len(batches)) / schedule.epochs
            _step(run, model, batch, schedule, done)
            if schedule.averaging:  # early on, the last fifth of the run, which forgets its start
                steps = progress.epoch * len(batches) + progress.step
                run.update_average(1 / max(min(schedule.averaging * len(batches), steps / 5), 1))
            if checkpoint and monotonic() - saved > CHECKPOINT_SECONDS:
                run.save(checkpoint)
                saved = monotonic()
        with run.averaged():
            scores = _end_epoch(run, model, {"dev": dev, **(watch or {})})
        if not quiet:
            shown = (
                f"{name} {value:.4g}" for name, value in scores.items() if dev or name != "dev"
            )
            tqdm.write(f"{title}: {', '.join(shown)}")
    if checkpoint:
        run.save(checkpoint)
    model.load_state_dict(run.best, strict=False)
    model.eval()
    model.tune(dev)
    return progress


def _step(
    run: Run, model: Model[Any, Any], batch: Sequence[Any], schedule: Schedule, done: float
) -> None:
    started, progress = monotonic(), run.progress
    # Seeded by the step, so that a checkpoint needs no generator state.
    torch.manual_seed(hash((schedule.seed, progress.epoch, progress.step)))
    for group in run.optimizer.param_groups:
        group["lr"] = group["peak_lr"] * _rate(done, schedule.warmup)
    loss = model.loss(batch)
    loss.backward()  # type: ignore[no-untyped-call]
    if schedule.optimizer != "adagrad" or schedule.weight_decay or schedule.clip:
        for parameter in model.parameters():  # nothing else takes sparse gradients
            if parameter.grad is not None and parameter.grad.is_sparse:
                parameter.grad = parameter.grad.to_dense()
    if schedule.clip:
        torch.nn.utils.clip_grad_norm_(model.parameters(), schedule.clip)
    run.optimizer.step()
    run.optimizer.zero_grad()
    progress.step += 1
    progress.loss += loss.item()
    progress.seconds += monotonic() - started


def _end_epoch(
    run: Run, model: Model[Any, Any], sets: Mapping[str, Sequence[Result]]
) -> dict[str, float]:
    progress = run.progress
    predictor = model.eval().predictor()
    scores = {"loss": progress.loss / progress.step, "seconds": progress.seconds}
    scores |= {
        name: selection_score(predictor, records, model.task) for name, records in sets.items()
    }
    progress.history.append(scores)
    if progress.best_epoch == progress.epoch:
        run.best = run.weights()
    progress.epoch, progress.step, progress.loss = progress.epoch + 1, 0, 0.0
    return scores


def _stalled(progress: Progress, schedule: Schedule) -> bool:
    if not (schedule.patience and progress.history):
        return False
    return progress.epoch - progress.best_epoch > schedule.patience


def _rate(done: float, warmup: float | None) -> float:
    if warmup is None:
        return 1.0
    return done / warmup if done < warmup else (1 - done) / (1 - warmup)


def _optimizer(model: Model[Any, Any], schedule: Schedule) -> torch.optim.Optimizer:
    pretrained = model.encoder_parameters()
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for parameter in model.parameters():
        if parameter.requires_grad:
            slow = parameter in pretrained
            rate = schedule.encoder_learning_rate if slow else schedule.learning_rate
            exempt = schedule.optimizer == "adamw" and parameter.ndim < 2  # biases and norms
            groups.setdefault((rate, 0 if exempt else schedule.weight_decay), []).append(parameter)
    return _OPTIMIZERS[schedule.optimizer](
        {"params": parameters, "peak_lr": rate, "weight_decay": decay}
        for (rate, decay), parameters in groups.items()
    )


def _batches(
    examples: Sequence[Any], length: Callable[[Any], int], size: int, random: Random
) -> list[list[Any]]:
    """Shuffled batches of like length: sorted within random pools, so that little is padding."""
    shuffled = random.sample(examples, len(examples))
    batches = []
    for start in range(0, len(shuffled), size * _SORTED_BATCHES):
        pool = sorted(shuffled[start : start + size * _SORTED_BATCHES], key=length)
        batches += [pool[i : i + size] for i in range(0, len(pool), size)]
    random.shuffle(batches)
    return batches


def _fingerprint(model: Model[Any, Any], schedule: Schedule, *sets: Sequence[Result]) -> str:
    digest = hashlib.sha256(f"{model.family}{model.config!r}{schedule!r}".encode())
    for parameter in model.parameters():  # the weights that the run starts from
        digest.update(parameter.detach().flatten()[:64].cpu().numpy().tobytes())
    for records in sets:
        digest.update(ascii([record.to_dict() for record in records]).encode())
    return digest.hexdigest()

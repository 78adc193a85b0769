"""Makes the runs of a plan. It can be stopped at any time, and goes on where it was."""

import shlex
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from time import process_time
from typing import Any
from urllib.parse import quote

import torch

from aspectra.evaluation import evaluate
from aspectra.files import replacing
from aspectra.models import family
from aspectra.models.base import Model, Schedule, torch_device
from aspectra.reproduction.plan import Data, Experiment, Plan
from aspectra.reproduction.results import Outcome, add_outcome, commit, hardware
from aspectra.reproduction.tables import results_file, write_tables
from aspectra.training.loop import fit


def reproduce(
    plan: Plan,
    runs: Iterable[tuple[Experiment, int]],
    folder: Path,
    device: str = "cpu",
    keep: Path | None = None,
) -> Iterator[Outcome]:
    """Make each run, and add it to the results and tables in `folder`. Its model goes in `keep`."""
    load, source = cache(plan.load), commit()
    for experiment, seed in runs:
        name = quote(f"{plan.family}.{experiment.set}.{experiment.variant}.{seed}", safe="")
        checkpoint = folder / f".{name}.checkpoint"
        data = load(experiment.set)
        if experiment.whole:
            data = data._replace(train=[*data.train, *data.dev], dev=[])
        model, outcome = _run(plan, experiment, seed, data, checkpoint, device, source)
        if keep:
            with replacing(keep / name) as draft:
                model.save(draft)
        add_outcome(results_file(plan, folder), outcome)
        write_tables(plan, folder)
        checkpoint.unlink()
        yield outcome


def _run(
    plan: Plan,
    experiment: Experiment,
    seed: int,
    data: Data,
    checkpoint: Path,
    device: str,
    source: str,
) -> tuple[Model[Any, Any], Outcome]:
    kind = family(plan.family)
    torch.manual_seed(seed)
    model = kind.create(kind.config_type.model_validate(experiment.config), data.train)
    model.to(torch_device(device))
    schedule = Schedule(**{**model.schedule().model_dump(), **experiment.schedule, "seed": seed})
    watch = {"test": data.tests["test"]} if plan.chosen_on_test else {}
    continued, started = checkpoint.exists(), process_time()
    progress = fit(model, data.train, data.dev, schedule, checkpoint=checkpoint, watch=watch)
    seconds = round(process_time() - started, 1)
    filters = ["--set", experiment.set, "--variant", experiment.variant, "--seed", str(seed)]
    return model, Outcome(
        set=experiment.set,
        variant=experiment.variant,
        seed=seed,
        command=shlex.join(["aspectra", "reproduce", plan.family, *filters]),
        commit=source,
        hardware=hardware(model.device.type),
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
        cpu_seconds=None if continued else seconds,
        config=model.config.model_dump(mode="json"),
        schedule=schedule.model_dump(),
        epoch=progress.best_epoch + 1,
        curves={name: [round(e[name], 5) for e in progress.history] for name in ("dev", *watch)},
        scores={name: evaluate(model.predictor(), test) for name, test in data.tests.items()},
    )

"""Analyse on Ray Data. Workers run the same Analyzer, so the results are those of one process."""

import logging
import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError, require
from aspectra.jobs.model import Model
from aspectra.records import Result
from aspectra.tables.results import from_line, to_line

TASK_ROWS = 256
"""A few seconds of one core, which is the most that a lost worker costs."""
TASKS_PER_CORE = 32
"""Rows go out in waves of this many tasks a core, so that the driver's memory stays flat."""

_LOCAL = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this keeps Ray on loopback on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Even without usage stats, Ray asks the clouds' metadata addresses where it is. It has no
    # switch for that, but a proxy with no host makes the request fail before it is sent.
    "http_proxy": "http://:0",
    "no_proxy": "localhost,127.0.0.1",
}
"""The environment in which a local Ray starts."""


class RayAnalyzer:
    """Stands in for an Analyzer, on the cluster at RAY_ADDRESS or else on a local Ray."""

    def __init__(self, model: Model) -> None:
        require("ray", "ray")
        _connect()
        self._model = model.portable()

    def analyze_records(self, records: Iterable[Result]) -> Iterator[Result]:
        import ray

        rows, model = iter(records), self._model
        gpus = int(model.device == "cuda")
        tasks = iter(lambda: b"".join(map(to_line, islice(rows, TASK_ROWS))), b"")
        while wave := list(islice(tasks, TASKS_PER_CORE * _cores())):
            items = ray.data.from_items([{"lines": t} for t in wave], override_num_blocks=len(wave))
            # Tasks, not actors: they are retried when a worker dies, and never hold every CPU.
            answers = items.map(lambda item: _analyze(item, model), num_cpus=1, num_gpus=gpus)
            for answer in answers.iter_rows():
                if answer["fault"]:
                    raise AspectraError(f"On a Ray worker: {answer['fault']}")
                yield from map(from_line, answer["lines"].splitlines())


def _connect() -> None:
    from unittest.mock import patch  # the standard library's way to lend an environment

    address = os.environ.get("RAY_ADDRESS") or "local"
    with patch.dict(os.environ, _LOCAL if address == "local" else {}):
        import ray

        try:
            if not ray.is_initialized():
                # Workers' logs would otherwise land among the results on standard output.
                ray.init(
                    address,
                    include_dashboard=False,
                    logging_level=logging.ERROR,
                    log_to_driver=False,
                )
        except ConnectionError as error:
            raise AspectraError(f"No Ray answers at {address}. Check RAY_ADDRESS.") from error
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)


def _cores() -> int:
    import ray

    return int(ray.cluster_resources().get("CPU", 1))


@cache
def _load(model: Model) -> Analyzer:
    return model.load(threads=1)


def _analyze(item: dict[str, bytes], model: Model) -> dict[str, bytes | str]:
    try:
        results = _load(model).analyze_records(map(from_line, item["lines"].splitlines()))
        return {"lines": b"".join(map(to_line, results)), "fault": ""}
    except AspectraError as error:
        return {"lines": b"", "fault": str(error)}

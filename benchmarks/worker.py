"""Times one system in this process: python -m benchmarks.worker MODULE JOB.json TIMINGS.json

It imports little before the system, since a cold start is timed and a peer's venv has no Aspectra.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from time import monotonic, perf_counter, process_time
from typing import Any

FIRST = "Great food but the service was dreadful."


def measure(module: str, job: Path) -> dict[str, Any]:
    system = import_module(module)
    analyze = system.load()
    analyze([FIRST])
    timings: dict[str, Any] = {"first_result": monotonic(), "latencies": []}
    work = json.loads(job.read_bytes())
    for sentence in work["alone"]:
        started = perf_counter()
        analyze([sentence])
        timings["latencies"].append(perf_counter() - started)
    calls = system.watch_model() if hasattr(system, "watch_model") else []
    for kind, texts in work["batches"].items():
        calls.clear()
        started, cpu = perf_counter(), process_time()
        found = analyze(texts)
        timings[kind] = {
            "seconds": perf_counter() - started,
            "cpu_seconds": process_time() - cpu,
            "model_seconds": sum(calls),
            "found": found,
        }
    return timings


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(json.dumps(measure(sys.argv[1], Path(sys.argv[2]))))

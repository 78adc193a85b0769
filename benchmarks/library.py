"""Aspectra's library with default settings, as the speed benchmarks run it.

As a program, it streams a JSON Lines file of strings and prints the seconds that took once loaded.
"""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any

import aspectra


def load() -> Callable[[Iterable[str]], int]:
    analyzer = aspectra.load()

    def count(texts: Iterable[str]) -> int:
        found = 0
        for result in analyzer.analyze_many(texts):
            if result.status == "error":
                sys.exit(f"Row {result.row} failed: {result.error}")
            found += len(result.opinions)
        return found

    return count


def watch_model() -> list[float]:
    """A list that gains the CPU seconds of each ONNX call. A call stays on its caller's thread."""
    from onnxruntime import InferenceSession

    calls: list[float] = []
    run = InferenceSession.run

    def timed(*args: Any, **options: Any) -> Any:
        started = thread_time()
        outputs = run(*args, **options)
        calls.append(thread_time() - started)
        return outputs

    InferenceSession.run = timed
    return calls


if __name__ == "__main__":
    analyze = load()
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        begun = perf_counter()
        analyze(map(json.loads, file))
    print(perf_counter() - begun)

"""The span model on ONNX Runtime."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer

from aspectra.errors import AspectraError
from aspectra.runtime.decoding import Scores
from aspectra.runtime.folder import CONFIG, GRAPH, TOKENIZER, Manifest, reading
from aspectra.runtime.span import SpanConfig, SpanPredictor
from aspectra.text.pieces import Indices, PieceBatch, PieceEncoder

INPUTS = ("ids", "first", "last", "conventions", "given_spans")


def cores() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1


@cache
def _workers(threads: int, pid: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="aspectra")


def _providers(device: str) -> list[str]:
    if device == "cpu":
        return ["CPUExecutionProvider"]
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        raise AspectraError(
            "This onnxruntime has no CUDA support. Replace it with onnxruntime-gpu "
            "(pip uninstall onnxruntime && pip install onnxruntime-gpu), or use the device 'cpu'."
        )
    return ["CUDAExecutionProvider", "CPUExecutionProvider"]


def open_span_model(
    folder: Path, manifest: Manifest, device: str = "cpu", threads: int | None = None
) -> SpanPredictor:
    with reading(folder / CONFIG):
        config = SpanConfig.model_validate(manifest.settings)
    with reading(folder / TOKENIZER) as path:
        pieces = PieceEncoder(Tokenizer.from_file(str(path)))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a batch a core scales better than a matrix across cores
    options.enable_mem_pattern = False  # shapes change with every batch
    options.log_severity_level = 4  # failures arrive as exceptions
    providers = _providers(device)
    with reading(folder / GRAPH) as path:
        session = onnxruntime.InferenceSession(path, options, providers)
    if providers[0] not in session.get_providers():
        raise AspectraError("No usable CUDA device was found. Use the device 'cpu'.")

    def engine(batch: PieceBatch, conventions: Indices, given: Indices) -> Scores:
        values = batch.ids, batch.first, batch.last, conventions, given
        return Scores(*session.run(None, dict(zip(INPUTS, values, strict=True))))

    n_threads = threads or cores()
    return SpanPredictor(config, pieces, engine, lambda: _workers(n_threads, os.getpid()))

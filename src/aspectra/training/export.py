"""Export a span model as fused int8 ONNX with fixed activation scales."""

import copy
import io
import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import onnx
import torch
from torch import Tensor, nn

from aspectra.errors import AspectraError
from aspectra.models.span import SpanModel
from aspectra.models.span.network import Logits, SpanNetwork, probabilities
from aspectra.nn.quantised import FusedAttention, Grid, QuantisedEmbedding, QuantisedLinear
from aspectra.nn.transformer import SUITABLE
from aspectra.records import Result
from aspectra.runtime.decoding import Scores
from aspectra.runtime.folder import GRAPH, read_manifest
from aspectra.runtime.session import INPUTS, open_span_model
from aspectra.text.pieces import stack

CALIBRATION_TEXTS = 256
_SAMPLED_VALUES = 200_000
_FUSABLE = {"BertSelfAttention", "RobertaSelfAttention", "XLMRobertaSelfAttention"}


def export(
    model: SpanModel, folder: Path, calibration: Sequence[Result], language: str = "en"
) -> None:
    """Write a folder that the core install serves. `calibration` is text like the training data."""
    ranges = _input_ranges(model.eval(), calibration)
    shared = {id(model.pieces): model.pieces}
    network = copy.deepcopy(model.network, shared).cpu()
    grid = cache(Grid.over)  # layers that read the same input then quantise it only once
    for name, module in list(network.named_modules()):
        if name in ranges and isinstance(module, nn.Linear):
            network.set_submodule(name, QuantisedLinear(module, grid(*ranges[name])))
    encoder = network.encoder.model
    encoder.set_input_embeddings(QuantisedEmbedding(encoder.get_input_embeddings()))
    for name, module in list(network.named_modules()):
        if type(module).__name__ in _FUSABLE:
            network.set_submodule(name, FusedAttention(module))
    model.describe(folder, language)
    onnx.save(_trace(network), folder / GRAPH)


def check_exportable(model: SpanModel) -> None:
    """Export and run an untrained model, so that an unsuited encoder costs no training."""
    texts = [Result("Fine."), Result("The graph must take sentences of any length, too.")]
    with TemporaryDirectory() as name:
        folder = Path(name)
        try:
            export(model, folder, texts)
            open_span_model(folder, read_manifest(folder), threads=1).extract(texts)
        except OSError:
            raise
        except Exception as error:  # onnxruntime raises bare Exception
            cause = " ".join(str(error).split())[:160]
            raise AspectraError(
                f"A span model on the encoder {model.config.encoder!r} cannot be run and exported "
                f"({cause}). {SUITABLE}"
            ) from error


def _input_ranges(model: SpanModel, records: Sequence[Result]) -> dict[str, tuple[float, float]]:
    """The range to quantise each large layer's input over."""
    seen: defaultdict[str, list[Tensor]] = defaultdict(list)

    def watch(name: str, x: Tensor) -> None:
        x = x.flatten().cpu()
        generator = torch.Generator().manual_seed(len(seen[name]))  # equal inputs, equal ranges
        seen[name].append(x[torch.randint(len(x), (len(x) // 16 + 1,), generator=generator)])

    hooks = [
        module.register_forward_pre_hook(lambda _, inputs, name=name: watch(name, inputs[0]))
        for name, module in model.network.named_modules()
        if isinstance(module, nn.Linear) and _reads_every_word(name)
    ]
    try:
        sample = Random(0).sample(records, min(len(records), CALIBRATION_TEXTS))
        model.predictor().extract(sample)
    finally:
        for hook in hooks:
            hook.remove()
    return {name: _least_error_range(torch.cat(values)) for name, values in seen.items()}


def _reads_every_word(name: str) -> bool:
    """The other layers see a few spans a sentence, and stay float."""
    if name.startswith("encoder."):
        return ".pooler." not in name
    return "pooler." in name or name.endswith(".between")


def _least_error_range(values: Tensor) -> tuple[float, float]:
    """Rare large activations are clipped as far as that lowers the squared error."""
    low, high = min(values.min().item(), 0.0), max(values.max().item(), 1e-6)
    values = values[:: len(values) // _SAMPLED_VALUES + 1]

    def error(bounds: tuple[float, float]) -> float:
        step = (bounds[1] - bounds[0]) / 255
        return (values.clamp(*bounds) - values).square().mean().item() + step**2 / 12

    shares = 1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4
    return min(((low * a, high * b) for a in shares for b in shares), key=error)


def _trace(network: SpanNetwork) -> onnx.ModelProto:
    def as_scores(_: nn.Module, __: object, logits: Logits) -> tuple[Tensor, ...]:
        return probabilities(logits)

    network.register_forward_hook(as_scores)
    batch = stack([network.encoder.pieces.encode(["a", "b", "c"])] * 2)
    inputs = batch.ids, batch.first, batch.last, [0, 0], [[0, 1, 1], [1, 1, 2], [1, 2, 2]]
    axes = {"ids": {0: "batch", 1: "pieces"}, "conventions": {0: "batch"}, "given_spans": {0: "n"}}
    axes |= {name: {0: "batch", 1: "words"} for name in ("first", "last")}
    axes |= {name: {0: f"n_{name}"} for name in Scores._fields}
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            network,
            tuple(map(torch.as_tensor, inputs)),
            buffer,  # type: ignore[arg-type]
            input_names=INPUTS,
            output_names=Scores._fields,
            dynamic_axes=axes,
            opset_version=20,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,  # tracing takes a second, and keeps shapes that depend on the data
            # With these two, each weight keeps its name, which is how fine-tuning finds it.
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    graph = onnx.load_from_string(buffer.getvalue())
    del graph.graph.input[len(INPUTS) :]  # weights listed as inputs could not be pre-packed
    return graph

"""Int8 layers that trace to ONNX Runtime's fused operators, and the way back to float weights."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import onnx
import torch
from torch import Tensor, nn


def _quantise_rows(weight: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    scale = weight.detach().abs().amax(1).clamp(min=1e-8) / levels
    return (weight.detach() / scale[:, None]).round().to(torch.int8), scale


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(
        _: Any, x: Tensor, step: Tensor, zero: Tensor, weight: Tensor, scale: Tensor, bias: Tensor
    ) -> Tensor:
        rounded = ((x / step).round() + zero).clamp(0, 255) - zero
        return rounded @ weight.float() * (step * scale) + bias

    @staticmethod
    def symbolic(g: Any, x: Any, step: Any, zero: Any, weight: Any, scale: Any, bias: Any) -> Any:
        integers = g.op("QuantizeLinear", x, step, zero)
        symmetric = g.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        inputs = integers, weight, step, scale, zero, symmetric, bias
        product = g.op("com.microsoft::MatMulIntegerToFloat", *inputs)
        return product.setType(x.type().with_sizes([None] * x.type().dim()))


class Grid(NamedTuple):
    """The 256 values that a layer's input is rounded to."""

    step: Tensor
    zero: Tensor

    @classmethod
    def over(cls, low: float, high: float) -> Self:
        low, high = min(low, 0.0), max(high, 1e-6)
        step = (high - low) / 255
        zero = torch.tensor(round(-low / step), dtype=torch.uint8)
        return cls(nn.Buffer(torch.tensor(step)), nn.Buffer(zero))


class QuantisedLinear(nn.Module):
    """A linear layer whose input range is fixed, so that batch mates cannot change its output."""

    def __init__(self, linear: nn.Linear, grid: Grid) -> None:
        super().__init__()
        # Seven bits: without VNNI, the sum of two 8-bit products overflows 16 bits.
        weight, scale = _quantise_rows(linear.weight, 63)
        bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()
        self.step, self.zero = grid
        self.columns = nn.Buffer(weight.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.bias = nn.Buffer(bias)

    def forward(self, x: Tensor) -> Tensor:
        inputs = x, self.step, self.zero, self.columns, self.scale, self.bias
        product: Tensor = _IntegerProduct.apply(*inputs)
        return product


class QuantisedEmbedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        rows, scale = _quantise_rows(embedding.weight, 127)
        self.rows = nn.Buffer(rows)
        self.scale = nn.Buffer(scale)

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows[ids].float() * self.scale[ids].unsqueeze(-1)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        q, k, v = (torch.unflatten(x, 2, (heads, -1)).transpose(1, 2) for x in (query, key, value))
        return nn.functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(g: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        mixed = g.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads)
        return mixed.setType(query.type())


class FusedAttention(nn.Module):
    """Stands in for the self-attention of BERT and its kin, on batches without padding."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.heads: int = attention.num_attention_heads

    def forward(self, states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        projected = self.query(states), self.key(states), self.value(states)
        return _Attention.apply(*projected, self.heads), None


def read_weights(network: nn.Module, path: Path) -> None:
    """Load an exported graph's weights into the network that it came from, as float32."""
    graph = onnx.load(path, load_external_data=False).graph
    stored = {t.name: torch.tensor(onnx.numpy_helper.to_array(t)) for t in graph.initializer}
    weights = {}
    for name, value in stored.items():
        layer, _, kind = name.rpartition(".")
        if kind in ("rows", "columns"):
            rows = value if kind == "rows" else value.T
            weights[f"{layer}.weight"] = rows.float() * stored[f"{layer}.scale"][:, None]
        else:
            weights[name] = value
    missing = network.load_state_dict(weights, strict=False).missing_keys
    # The graph leaves out the encoder's sentence pooler, which the network never calls.
    if lost := [name for name in missing if not name.startswith("encoder.model.pooler.")]:
        raise ValueError(f"it lacks {lost[0]}")

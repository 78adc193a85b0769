"""Small layers and index arithmetic that the classifiers share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class BiLSTM(nn.Module):
    """A bidirectional LSTM that padding cannot reach. States at padding mean nothing.

    Packing would do the same, but loses PyTorch's fused CPU kernel. So each direction runs
    forwards over a padded batch, the second on sentences reversed within their own length.
    """

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.backwards = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        batch, width = mask.shape
        at = torch.arange(width, device=x.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - at, at)
        mirror = mirror + width * torch.arange(batch, device=x.device)[:, None]

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror.flatten()).view(batch, width, -1)

        return torch.cat([self.forwards(x)[0], reverse(self.backwards(reverse(x))[0])], 2)


def offsets(spans: Tensor, width: int) -> Tensor:
    """Each word's signed distance from a span [batch, 2], and 0 inside it: [batch, width]."""
    at = torch.arange(width, device=spans.device)
    return (at - spans[:, :1]).clamp(max=0) + (at - spans[:, 1:]).clamp(min=0)


def arcs(heads: Tensor, labels: Tensor) -> Tensor:
    """A tree as an undirected matrix of its labels, [batch, words, words], with 0 for no arc.

    `heads` is negative at roots and padding, and `labels` count from 1.
    """
    upwards = F.one_hot(heads + 1, heads.shape[1] + 1)[..., 1:] * labels[..., None]
    return torch.maximum(upwards, upwards.mT)


def segment_sum(values: Tensor, segments: Tensor, count: int) -> Tensor:
    """The sum of the rows of `values` that belong to each segment, [count, ...]."""
    return values.new_zeros(count, *values.shape[1:]).index_add_(0, segments, values)


def segment_mean(values: Tensor, segments: Tensor, count: int) -> Tensor:
    return segment_sum(values, segments, count) / segments.bincount(minlength=count)[:, None]

"""GCAE's convolutions and gates."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Gate = Literal["gtru", "gtu", "glu", "none"]


class Convolution(nn.Module):
    """A 1-d convolution, as the sum of one projection for each word of the window.

    A word that comes several times in a batch is projected once.
    """

    def __init__(self, size: int, filters: int, width: int) -> None:
        super().__init__()
        bound = (size * width) ** -0.5  # as nn.Conv1d starts
        self.weight = nn.Parameter(torch.empty(width, filters, size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(filters).uniform_(-bound, bound))

    def forward(self, rows: Tensor, ids: Tensor) -> Tensor:
        """Over the sentences `rows[ids]`, without padding: [batch, windows, filters]."""
        width, filters, _ = self.weight.shape
        projected = F.linear(rows, self.weight.flatten(0, 1)).view(-1, filters)
        windows = ids.unfold(1, width, 1) * width + torch.arange(width, device=ids.device)
        summed = F.embedding_bag(windows.flatten(0, 1), projected, mode="sum")
        return summed.view(len(ids), -1, filters) + self.bias


class GatedConvolution(nn.Module):
    """One width of the network: max over i of gate(S_i, A_i + V v)."""

    def __init__(self, size: int, filters: int, width: int, gate: Gate) -> None:
        super().__init__()
        self.width, self.gate = width, gate
        self.convolution = Convolution(size, filters if gate == "none" else 2 * filters, width)

    def forward(
        self, rows: Tensor, ids: Tensor, lengths: Tensor, owners: Tensor, aspect: Tensor | None
    ) -> Tensor:
        """`owners` gives the sentence of each aspect, and `aspect` its V v: [aspects, filters]."""
        both = self.convolution(rows, ids)  # neither half depends on the aspect
        if self.gate == "none":
            c = both.relu().index_select(0, owners)
        else:
            s, a = both.chunk(2, dim=2)
            s = (s if self.gate == "glu" else s.tanh()).index_select(0, owners)
            a = a.index_select(0, owners)  # [aspects, windows, filters]
            if aspect is not None:
                a = a + aspect[:, None]
            c = s * (a.relu() if self.gate == "gtru" else a.sigmoid())
        outside = torch.arange(c.shape[1], device=c.device) > lengths[owners, None] - self.width
        return max_pool(c, outside)


def max_pool(states: Tensor, outside: Tensor) -> Tensor:
    """The maximum over the positions that are not `outside`: [batch, features]."""
    masked = states + torch.where(outside, -torch.inf, 0.0)[..., None]
    return F.adaptive_max_pool2d(masked.mT[:, :, None], 1).flatten(1)

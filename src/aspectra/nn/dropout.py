"""Dropout without the cost of drawing a random number for every value."""

from functools import cache

import torch
from torch import Tensor, nn

_POOL = 1 << 22


@cache
def _noise(p: float) -> Tensor:
    return (torch.rand(_POOL, generator=torch.Generator().manual_seed(0)) >= p) / (1 - p)


class Dropout(nn.Dropout):
    """Takes its mask from a random place in a pool of noise.

    On a CPU, PyTorch draws masks on one thread, which is an eighth of a transformer's training.
    """

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p and x.is_cpu and x.numel() <= _POOL // 2):
            return super().forward(x)
        start = int(torch.randint(_POOL // 2, ()))
        return x * _noise(self.p)[start : start + x.numel()].view(x.shape)


def use_pooled_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, Dropout(module.p))

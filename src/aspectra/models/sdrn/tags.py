"""The five tags, and the terms that a sequence of them marks."""

import torch
from torch import Tensor
from torch.nn import functional as F

OUTSIDE, B_ASPECT, I_ASPECT, B_EXPRESSION, I_EXPRESSION = TAGS = range(5)
NO_TERM = -1


def term_starts(tags: Tensor) -> Tensor:
    """Where the term of each position starts, or `NO_TERM`: [batch, length].

    A term is a B and the I tags of its own kind that follow. Any other I is ignored.
    """
    before = F.pad(tags, (1, -1))
    inside = (tags == I_ASPECT) | (tags == I_EXPRESSION)
    goes_on = inside & ((before == tags) | (before == tags - 1))
    positions = torch.arange(tags.shape[1], device=tags.device)
    starts = positions.where(~goes_on, 0).cummax(1).values
    first = tags.gather(1, starts)
    return starts.where((first == B_ASPECT) | (first == B_EXPRESSION), NO_TERM)

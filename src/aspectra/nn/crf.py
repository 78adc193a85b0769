"""A linear-chain conditional random field that takes log N steps, not N.

Each position is a matrix of scores from the tag before it to its own. Their product in the log
semiring is the partition function, and in the max semiring the best path. Products are
associative, so neighbours are multiplied pairwise, all at once, until one matrix is left.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_IMPOSSIBLE = -1e9  # finite, so that no gradient is NaN


class CRF(nn.Module):
    """Emissions are [batch, length, tags]; `mask` is true up to each sequence's length."""

    def __init__(self, n_tags: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))  # [from, to]
        self.start = nn.Parameter(torch.zeros(n_tags))
        self.end = nn.Parameter(torch.zeros(n_tags))

    def log_likelihood(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """log p(tags) of each sequence: [batch]."""
        steps = self._steps(emissions, mask)
        before = F.pad(tags, (1, -1))
        taken = steps.flatten(2).gather(2, (before * len(self.end) + tags)[..., None])[..., 0]
        last = tags.gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
        score = taken.where(mask, 0).sum(1) + self.end[last]
        while steps.shape[1] > 1:
            steps = _joined(steps).logsumexp(3)
        return score - (steps[:, 0, 0] + self.end).logsumexp(1)

    @torch.no_grad()
    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The Viterbi path of each sequence, with tag 0 as padding: [batch, length]."""
        steps, middles = self._steps(emissions, mask), []
        while steps.shape[1] > 1:
            steps, middle = _joined(steps).max(3)
            middles.append(middle)
        path = (steps[:, 0, 0] + self.end).argmax(1, keepdim=True)
        # The tag at the end of each stretch is known; look up the best one halfway along it.
        for middle in reversed(middles):
            ends = F.pad(path, (1, -1)) * len(self.end) + path
            halfway = middle.flatten(2).gather(2, ends[..., None])[..., 0]
            path = torch.stack([halfway, path], 2).flatten(1)
        return path[:, : mask.shape[1]] * mask

    def _steps(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """[batch, length up to a power of two, from, to]. Padding keeps the tag and scores 0."""
        _, length, n_tags = emissions.shape
        moves = torch.cat(
            [self.start.expand(1, n_tags, -1), self.transitions.expand(length - 1, -1, -1)]
        )
        extra = (1 << (length - 1).bit_length()) - length
        steps = F.pad(moves + emissions[:, :, None], (0, 0, 0, 0, 0, extra))
        stay = torch.full_like(self.transitions, _IMPOSSIBLE).fill_diagonal_(0)
        return steps.where(F.pad(mask, (0, extra))[..., None, None], stay)


def _joined(steps: Tensor) -> Tensor:
    """Every way through each two neighbouring steps: [batch, steps / 2, from, via, to]."""
    return steps[:, 0::2, :, :, None] + steps[:, 1::2, None]

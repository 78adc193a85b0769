from itertools import pairwise, product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aspectra.nn.crf import CRF


def random_crf(n_tags, lengths, seed):
    torch.manual_seed(seed)
    crf = CRF(n_tags).double()
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    emissions = torch.randn(len(lengths), max(lengths), n_tags, dtype=torch.double)
    return (
        crf,
        emissions.requires_grad_(),
        torch.arange(max(lengths)) < torch.tensor(lengths)[:, None],
    )


def every_path(crf, emissions):
    """The score of each sequence of tags, straight from its definition."""
    start, end, moves, emitted = (
        x.tolist() for x in (crf.start, crf.end, crf.transitions, emissions)
    )
    return {
        path: start[path[0]]
        + sum(row[tag] for row, tag in zip(emitted, path, strict=True))
        + sum(moves[a][b] for a, b in pairwise(path))
        + end[path[-1]]
        for path in product(range(len(start)), repeat=len(emitted))
    }


@given(st.integers(1, 3), st.lists(st.integers(1, 6), min_size=1, max_size=3), st.integers(0, 99))
def test_likelihood_and_best_path_agree_with_enumeration(n_tags, lengths, seed):
    crf, emissions, mask = random_crf(n_tags, lengths, seed)
    tags = torch.randint(n_tags, mask.shape)
    likelihoods, paths = crf.log_likelihood(emissions, tags, mask), crf.decode(emissions, mask)
    for row, length in enumerate(lengths):
        scores = every_path(crf, emissions[row, :length])
        partition = torch.tensor(list(scores.values()), dtype=torch.double).logsumexp(0).item()
        wanted = scores[tuple(tags[row, :length].tolist())] - partition
        assert likelihoods[row].item() == pytest.approx(wanted, abs=1e-9)
        padding = [0] * (max(lengths) - length)
        assert paths[row].tolist() == [*max(scores, key=scores.get), *padding]


def test_gradient_is_right_and_padding_gets_none():
    crf, emissions, mask = random_crf(3, [5, 2], seed=0)
    tags = torch.randint(3, mask.shape)
    assert torch.autograd.gradcheck(lambda e: crf.log_likelihood(e, tags, mask), emissions)
    crf.log_likelihood(emissions, tags, mask).sum().backward()
    assert not emissions.grad[~mask].any()


def test_a_long_sequence_gets_the_path_of_plain_viterbi():
    crf, emissions, mask = random_crf(5, [300], seed=1)
    best, pointers = crf.start + emissions[0, 0], []
    for row in emissions[0, 1:]:
        best, before = (best[:, None] + crf.transitions + row).max(0)
        pointers.append(before.tolist())
    path = [int((best + crf.end).argmax())]
    for before in reversed(pointers):
        path.append(before[path[-1]])
    assert crf.decode(emissions, mask)[0].tolist() == path[::-1]

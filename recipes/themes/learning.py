"""Trains the table so that an opinion scores highest with its own theme, or else with none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from torch import Tensor, nn
from torch.nn import functional

from aspectra.themes.scoring import phrases
from aspectra.themes.table import UNKNOWN, Table, TableConfig, Vectors, unit
from recipes.themes.episodes import Episodes, Example, Theme

SPARE_ROWS = 512
RIVALS = 7
"""The wrong themes in a typical user's list."""


@dataclass(frozen=True)
class Plan:
    size: int = 200
    inputs: int = 400
    steps: int = 300
    opinions: int = 384
    themes: int = 160
    businesses: int = 3
    business_weight: float = 0.2
    rate: float = 6e-4
    own_rate: float = 3e-3
    """For each word's own correction."""
    anchoring: float = 1.0
    """The weight of keeping words as alike as they began, for themes that no label covers."""
    temperature: float = 0.07
    none_weight: float = 0.25


class Network(nn.Module):
    """A word's vector is a map of its pretrained one, plus a correction, times its importance.

    The map and the importance are shared, so words that no label contains move too.
    """

    def __init__(self, vocabulary: Sequence[str], pretrained: Vectors, plan: Plan) -> None:
        super().__init__()
        axes = np.linalg.eigh(pretrained.T @ pretrained)[1][:, ::-1][:, : plan.inputs]
        self.pretrained = torch.from_numpy(unit(pretrained @ axes))
        self.rarity = torch.log(torch.arange(len(vocabulary)) + 2.0).clamp(max=7.0) / 7
        self.map = nn.Parameter(torch.eye(plan.inputs, plan.size))
        self.bend = _perceptron(plan.inputs, 256, plan.size)
        self.importance = _perceptron(plan.inputs + 1, 64, 1)
        self.own = nn.Embedding(len(vocabulary), plan.size + 1, sparse=True)
        nn.init.zeros_(self.own.weight)
        start = TableConfig()
        self.parts = nn.Parameter(torch.tensor([start.named, start.implicit]).clamp(0.01).log())
        self.shares = nn.Parameter(torch.zeros(2))
        self.damping = nn.Parameter(torch.tensor(0.3))
        self.threshold = nn.Parameter(torch.tensor(start.threshold))
        ids = {word: index for index, word in enumerate([*vocabulary, UNKNOWN])}
        self.tokenizer = Tokenizer(WordLevel(ids, UNKNOWN))
        reader = Table(start, self.tokenizer, np.zeros((len(ids) + 1, 1), np.float32))
        self.rows = cache(lambda text: [r for r in reader.rows(text) if r < len(vocabulary)])

    def words(self, rows: Tensor) -> Tensor:
        inputs, rarity = self.pretrained[rows], self.rarity[rows, None]
        own = self.own(rows)
        if self.training:  # so that the shared map cannot lean on the corrections
            own = own * (torch.rand(len(rows), 1) > 0.3)
        direction = inputs @ self.map + self.bend(3 * inputs) + own[:, 1:]
        importance = self.importance(torch.cat([3 * inputs, rarity], 1)) + 3 * own[:, :1]
        return functional.normalize(direction) * rarity**2 * 2 * importance.sigmoid()

    def forward(self, examples: Sequence[Example], themes: Sequence[Theme]) -> Tensor:
        """[examples, themes], as `aspectra.themes.scoring` computes it."""
        listed = [phrases(theme.name, theme.description) for theme in themes]
        groups = [
            [part for wording, _ in examples for part in wording],
            [theme.name for theme in themes],
            [theme.description for theme in themes],
            list(chain.from_iterable(listed)),
        ]
        parts, *texts = self._add(list(chain.from_iterable(groups))).split(list(map(len, groups)))
        names, descriptions, single = map(functional.normalize, texts)
        weights = self.parts.exp()[[int(not wording.aspect) for wording, _ in examples]]
        sums = (weights[:, :, None] * parts.view(len(examples), 4, -1)).sum(1)
        opinions = sums / (sums.square().sum(1, keepdim=True) + self.damping**2).sqrt()
        name_weight, phrase_weight = self.shares.sigmoid()
        meanings = functional.normalize(torch.lerp(descriptions, names, name_weight))
        owners = torch.repeat_interleave(torch.tensor(list(map(len, listed))))
        nearest = torch.full((len(themes), len(examples)), -1.0).scatter_reduce(
            0, owners[:, None].expand(-1, len(examples)), single @ opinions.T, "amax"
        )
        return torch.lerp(opinions @ meanings.T, nearest.T, phrase_weight)

    def _add(self, texts: Sequence[str]) -> Tensor:
        bags = [self.rows(text) for text in texts]
        rows, inverse = torch.tensor(list(chain.from_iterable(bags))).unique(return_inverse=True)
        starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        return functional.embedding_bag(inverse, self.words(rows), starts, mode="sum")

    def drift(self) -> Tensor:
        """How far the nearest neighbours of some random words have changed."""
        rows = (torch.rand(512) ** 2 * 20_000).long().unique()
        itself = 9 * torch.eye(len(rows))
        before, after = self.pretrained[rows], functional.normalize(self.words(rows))
        wanted = ((before @ before.T - itself) / 0.07).softmax(1)
        return functional.cross_entropy((after @ after.T - itself) / 0.09, wanted)

    @torch.no_grad()
    def table(self) -> Table:
        vectors = self.eval().words(torch.arange(len(self.pretrained)))
        # An unknown word is two spare rows, and counts for about as much as a rare known one.
        length = vectors[-10_000:].norm(dim=1).median() / 2
        spare = functional.normalize(torch.randn(1 + SPARE_ROWS, vectors.shape[1])) * length
        named, implicit = self.parts.exp().double().round(decimals=3).tolist()
        name_weight, phrase_weight = self.shares.sigmoid().double().round(decimals=3).tolist()
        config = TableConfig(
            named=named,
            implicit=implicit,
            damping=round(abs(self.damping.item()), 3),
            name_weight=name_weight,
            phrase_weight=phrase_weight,
            threshold=round(self.threshold.item(), 3),
        )
        return Table(config, self.tokenizer, torch.cat([vectors, spare]).numpy())


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    last = nn.Linear(hidden, outputs, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), last)


def _loss(network: Network, examples: list[Example], themes: list[Theme], plan: Plan) -> Tensor:
    """Cross-entropy over a list of the right theme, some rivals and none; and of one without it."""
    margins = (network(examples, themes) - network.threshold) / plan.temperature
    right = torch.tensor([[topic in theme.covers for theme in themes] for _, topic in examples])
    unsure = torch.tensor([[topic in theme.related for theme in themes] for _, topic in examples])
    wrong = ~(right | unsure)
    rivals = margins.masked_fill(~wrong, -1e4).logsumexp(1) + (RIVALS / wrong.sum(1)).log()
    none = functional.softplus(rivals)
    each = (functional.softplus(none[:, None] - margins) * right).sum(1) / right.sum(1).clamp(1)
    return each.sum() / right.any(1).sum() + plan.none_weight * none.mean()


def learn(vocabulary: Sequence[str], pretrained: Vectors, episodes: Episodes, plan: Plan) -> Table:
    torch.manual_seed(1)
    network = Network(vocabulary, pretrained, plan)
    weights = [network.parts, network.shares, network.damping]
    shared = [
        p for p in network.parameters() if all(p is not q for q in [*weights, network.own.weight])
    ]
    optimizers = [
        torch.optim.Adam([{"params": shared}, {"params": weights, "lr": 2e-2}], plan.rate),
        torch.optim.SparseAdam(network.own.parameters(), plan.own_rate),
    ]
    decays = [torch.optim.lr_scheduler.LinearLR(o, 1.0, 0.0, plan.steps) for o in optimizers]
    for _ in range(plan.steps):
        loss = _loss(network, *episodes.draw(plan.opinions, plan.themes), plan)
        lists = _loss(network, *episodes.draw_businesses(plan.businesses), plan)
        loss = loss + plan.business_weight * lists
        network.zero_grad()
        (loss + plan.anchoring * network.drift()).backward()
        for stepper in (*optimizers, *decays):
            stepper.step()
    return network.table()

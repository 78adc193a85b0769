"""A BERT encoder cut down before training, to see what speed costs in accuracy."""

from typing import Any

import torch
from torch import nn


@torch.no_grad()
def slim(encoder: Any, layers: int | None, feed_forward: int | None) -> None:
    """Keep so many evenly spread layers, and in each the feed-forward units of largest weight."""
    if layers:
        kept = torch.linspace(0, len(encoder.encoder.layer) - 1, layers).round().int().tolist()
        encoder.encoder.layer = nn.ModuleList(encoder.encoder.layer[index] for index in kept)
        encoder.config.num_hidden_layers = layers
    if feed_forward:
        for layer in encoder.encoder.layer:
            up, down = layer.intermediate.dense, layer.output.dense
            units = (up.weight.norm(dim=1) * down.weight.norm(dim=0)).topk(feed_forward).indices
            up.weight, up.bias = nn.Parameter(up.weight[units]), nn.Parameter(up.bias[units])
            down.weight = nn.Parameter(down.weight[:, units])
        encoder.config.intermediate_size = feed_forward

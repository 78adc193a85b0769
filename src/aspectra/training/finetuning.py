"""Teach the span model a user's labels, whole or partial, without losing what it knew."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from torch import nn

from aspectra.corpora.formats import read_labelled
from aspectra.corpora.leakage import without_leaks
from aspectra.errors import AspectraError
from aspectra.metrics import Predictions
from aspectra.nn.quantised import Grid, QuantisedLinear
from aspectra.records import Opinion, Part, Result, Span
from aspectra.training.loop import Draw

REHEARSAL = Path(__file__).with_name("rehearsal.jsonl")
"""Model-labelled sentences that were written for the project."""
REHEARSED = range(48, 400)
"""An epoch rehearses twice as many sentences as the user labelled, within these bounds."""

_SPANS: frozenset[Part] = frozenset({"aspect", "expression"})


def rehearsal() -> list[Result]:
    return read_labelled(REHEARSAL)


def with_rehearsal(
    train: Sequence[Result], dev: Sequence[Result], n_sentences: int, seed: int
) -> tuple[Draw, int]:
    """The epochs, and how many sentences each adds. A text that the user labelled is never one."""
    pool = without_leaks(rehearsal(), [*train, *dev])
    count = min(max(2 * n_sentences, REHEARSED.start), REHEARSED.stop, len(pool))
    return lambda epoch: [*train, *Random(f"{seed}/{epoch}").sample(pool, count)], count


@torch.no_grad()
def round_at_random(encoder: nn.Module) -> None:
    """Put the weights on the int8 grid, each rounded up with the chance of its fraction.

    Fine-tuning starts on that grid and moves most weights by less than half a step. Rounding to
    the nearest would put them all back, and the export would forget what the encoder learned.
    """
    generator = torch.Generator().manual_seed(0)
    for layer in encoder.modules():
        if isinstance(layer, nn.Linear):
            step = QuantisedLinear(layer, Grid.over(0, 1)).scale[:, None]
            chance = torch.rand(layer.weight.shape, generator=generator).to(step.device)
            top = layer.weight.abs().amax(1, keepdim=True)
            layer.weight.copy_(((layer.weight / step + chance).floor() * step).clamp(-top, top))


def require_spans(records: Sequence[Result], polarities: bool) -> None:
    opinions = [opinion for record in records for opinion in record.opinions]
    if all(opinion.unlabelled >= _SPANS for opinion in opinions):
        raise AspectraError(
            "The labels mark no words of their texts, and the span family learns from those. "
            "Label aspects, or for categories alone use --family gcae."
        )
    if polarities and not any(opinion.polarity for opinion in opinions):
        raise AspectraError(
            "The labels have no polarities, so a new span model would give random ones. "
            "Label some, or use --family sdrn."
        )


def as_implicit(records: Sequence[Result]) -> list[Result]:
    """For a new model, a span that the data never marks is implicit, so that pairs are learned."""
    return [
        replace(
            record,
            opinions=[replace(o, unlabelled=o.unlabelled - never) for o in record.opinions],
            unlabelled=record.unlabelled - never,
        )
        for record in records
        for never in [record.unlabelled & _SPANS]
    ]


def is_partial(record: Result) -> bool:
    return any(len(opinion.unlabelled & _SPANS) == 1 for opinion in record.opinions)


def completed(records: Sequence[Result], guesses: Predictions) -> list[Result]:
    """Labels with the span that they lack taken from the model's own best guess.

    An aspect alone teaches the detector but not the pair, whose polarity and category users see.
    """
    whole = []
    for record, guessed in zip(records, guesses, strict=True):
        opinions = [_completed(opinion, guessed) for opinion in record.opinions]
        lacking = frozenset(part for opinion in opinions for part in opinion.unlabelled)
        whole.append(replace(record, opinions=opinions, unlabelled=record.unlabelled & lacking))
    return whole


def _completed(label: Opinion, guesses: Sequence[Opinion]) -> Opinion:
    def fits(marked: Span | None, guessed: Span | None) -> bool:
        return marked.overlaps(guessed) if marked and guessed else marked is guessed

    if label.unlabelled & _SPANS == {"expression"}:
        own = [(g, label.aspect, g.expression) for g in guesses if fits(label.aspect, g.aspect)]
    elif label.unlabelled & _SPANS == {"aspect"}:
        marked = label.expression
        own = [(g, g.aspect, marked) for g in guesses if fits(marked, g.expression)]
    else:
        return label
    if not own:
        return label
    _, aspect, expression = max(
        own, key=lambda each: (each[0].polarity == label.polarity, each[0].confidence or 0)
    )
    unlabelled = label.unlabelled - _SPANS
    return replace(label, aspect=aspect, expression=expression, unlabelled=unlabelled)

"""What SDRN and SynFue add to their encoder's pass: python -m benchmarks.overhead [--encoder NAME]

The encoder's outputs are computed once and replayed, so that the family's own work is timed
alone. Its layers first learn the sentences, since an untrained model finds far too many terms.
Times are CPU time on one thread.
"""

import argparse
from collections.abc import Callable, Sequence
from random import Random
from time import process_time
from typing import Any

import torch
from torch import Tensor, nn

from aspectra.corpora.catalogue import load_labelled
from aspectra.models import family
from aspectra.models.pairs import PairConfig
from aspectra.nn.syntax import Parser
from aspectra.nn.transformer import Transformer
from aspectra.records import Result

TARGET = 0.3


class Replay(nn.Module):
    """Stands in for an encoder, and gives what it gave before for the same batch."""

    def __init__(self, encoder: Transformer) -> None:
        super().__init__()
        self.pieces, self.run = encoder.pieces, encoder.eval().forward
        self.seen: dict[bytes, tuple[Tensor, Tensor, Tensor]] = {}

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        if (key := ids.numpy().tobytes()) not in self.seen:
            with torch.no_grad():
                self.seen[key] = ids, lengths, self.run(ids, lengths)
        return self.seen[key][2].detach().requires_grad_(self.training)


def seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        started = process_time()
        work()
        return process_time() - started

    return min(once() for _ in range(repeats))


def measure(name: str, encoder_name: str, records: Sequence[Result], repeats: int) -> None:
    torch.manual_seed(0)
    kind = family(name)
    model: Any = kind.create(kind.config_type.model_validate({"encoder": encoder_name}), records)
    examples, size = sorted(model.examples(records), key=model.length), model.schedule().batch_size
    batches = [examples[start : start + size] for start in range(0, len(examples), size)]
    encoder = model.encoder
    replay = model.encoder = Replay(encoder)

    def train(optimizer: torch.optim.Optimizer | None = None) -> None:
        for batch in batches:
            model.zero_grad()
            model.loss(batch).backward()
            if optimizer:
                nn.utils.clip_grad_norm_(model.parameters(), 1)
                optimizer.step()

    def train_encoder() -> None:
        for ids, lengths, states in replay.seen.values():
            encoder.zero_grad()
            encoder(ids, lengths).backward(states)

    def report(stage: str, base: float, added: float) -> None:
        each, verdict = 1000 / len(records), "met" if added <= TARGET * base else "missed"
        print(
            f"{name} {stage}: encoder {base * each:.1f} ms a sentence, plus {added * each:.1f} ms, "
            f"{added / base:.0%} (target {TARGET:.0%}: {verdict})"
        )

    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=True)
    for _ in range(15):
        train(optimizer)
    encoder.train()
    report("training", seconds(train_encoder, repeats), seconds(train, repeats))

    replay.seen.clear()
    encoder.eval()
    predictor = model.eval().predictor()
    found = sum(map(len, predictor.extract(records)))
    with torch.inference_mode():
        base = seconds(lambda: [encoder(*call[:2]) for call in replay.seen.values()], repeats)
    report("inference", base, seconds(lambda: predictor.extract(records), repeats))
    weights = sum(parameter.numel() for parameter in model.parameters())
    labelled = sum(len(record.opinions) for record in records)
    print(
        f"{name} adds {weights / 1e6:.1f} M weights; it found {found} pairs of {labelled} labelled"
    )


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--encoder", default=PairConfig().encoder)
    options.add_argument("--data", default="towe/14res")
    options.add_argument("--sentences", type=int, default=160)
    options.add_argument("--repeats", type=int, default=3)
    args = options.parse_args()
    torch.set_num_threads(1)
    records = Random(0).sample(load_labelled(args.data, "train"), args.sentences)
    Parser().parse([Result("Loading the pipeline is not timed.")])
    parsing = seconds(lambda: Parser().parse(records), 1)  # once, as parses are cached
    print(f"parser, for synfue only: {1000 * parsing / len(records):.1f} ms a sentence")
    for name in "sdrn", "synfue":
        measure(name, args.encoder, records, args.repeats)


if __name__ == "__main__":
    main()

"""What the two classifiers that read dependency trees share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torch import Tensor

from aspectra.models.polarity.model import PolarityConfig, PolarityModel
from aspectra.models.polarity.questions import Reading, term_readings
from aspectra.nn.encoders import padded
from aspectra.nn.layers import arcs, offsets
from aspectra.nn.syntax import DEFAULT_PIPELINE, Parser
from aspectra.records import Parse, Result
from aspectra.text.sentences import MAX_WORDS

MAX_OFFSET = MAX_WORDS - 1


class TreeConfig(PolarityConfig):
    parser: str = DEFAULT_PIPELINE
    own_parses: bool = False
    """Use the trees that a data set came with. Another parser's labels are not spaCy's, so a model
    that is trained on them reads raw text less well."""


class Trees(NamedTuple):
    """A batch of sentences with one aspect each."""

    mask: Tensor  # [batch, words]: not padding
    offsets: Tensor  # [batch, words]: signed distance from the aspect
    arcs: Tensor  # [batch, words, words]: the label of each arc from 1, both ways round

    @property
    def aspect(self) -> Tensor:
        return self.offsets == 0


def parses(readings: Sequence[Reading]) -> list[Parse]:
    return [reading.parse for reading in readings if reading.parse]


class TreeModel[Config: TreeConfig](PolarityModel[Config]):
    @classmethod
    def read(cls, config: Config, records: Sequence[Result]) -> list[Reading]:
        return term_readings(records, Parser(config.parser), config.own_parses)

    def trees(self, batch: Sequence[Reading], label: Callable[[str], int]) -> Trees:
        device, trees = self.device, parses(batch)
        heads = padded([parse.heads for parse in trees], device, fill=-1)
        labels = padded([[*map(label, parse.relations)] for parse in trees], device)
        spans = self.tensor([reading.questions[0].span for reading in batch])
        return Trees(labels > 0, offsets(spans, labels.shape[1]), arcs(heads, labels))

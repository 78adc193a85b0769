"""What the plans of GCAE, BiGCN and RGAT share."""

from collections.abc import Sequence
from dataclasses import replace

from aspectra.corpora.formats.common import Tokens
from aspectra.nn.syntax import Parser, sentence_of
from aspectra.records import Result
from aspectra.reproduction.plan import Data, Experiment

ACCURACY = {"Accuracy": ("polarity", "accuracy")}
ACCURACY_AND_F1 = ACCURACY | {"Macro-F1": ("polarity", "macro_f1")}
VECTORS = "Static vectors are those of spaCy's en_core_web_lg 3.8, not the paper's GloVe file."


def better_encoder(headline: Experiment, sentences: int) -> Experiment:
    """The same architecture on roberta-large, to set against the paper's headline."""
    return Experiment(
        headline.set,
        "roberta-large",
        minutes=sentences / 20,
        config={**headline.config, "encoder": "FacebookAI/roberta-large"},
        schedule={"encoder_learning_rate": 1.5e-5},
        seeds=(1,),
        published=headline.published,
    )


def as_published(headline: Experiment, **schedule: float) -> Experiment:
    """The paper's own protocol: all of its training data, fixed epochs and no weight averaging."""
    changes = {**headline.schedule, "averaging": None, "patience": None, **schedule}
    return replace(headline, variant="as-published", schedule=changes, headline=False, whole=True)


def parsed_whole(data: Data) -> Data:
    """Each text as one sentence of the set's own tokens, as the papers read it, parsed by spaCy."""

    def parse(records: Sequence[Result]) -> list[Result]:
        sentences = [sentence_of(Tokens(record.text).words) for record in records]
        parses = Parser().parse_sentences(sentences)
        return [replace(r, parse=parse) for r, parse in zip(records, parses, strict=True)]

    tests = {name: parse(test) for name, test in data.tests.items()}
    return Data(parse(data.train), parse(data.dev), tests)

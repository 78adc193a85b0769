"""SynFue's settings. Each switch is one of its ablations."""

from typing import Self

from pydantic import Field, model_validator

from aspectra.models.pairs import PairConfig


class SynFueConfig(PairConfig):
    parser: str = "en_core_web_sm"
    """The spaCy pipeline that tags and parses text."""
    own_parses: bool = False
    """Use the parses that a data set comes with. Their labels may not be those that `parser`
    gives raw text, so this is for benchmarks only."""
    tags: tuple[str, ...] = ()
    """The POS tags of the training data."""
    labels: tuple[str, ...] = ()
    """The dependency labels of the training data."""

    layers: int = Field(default=2, ge=1)
    syntax_size: int = Field(default=100, ge=1)
    """Of a POS embedding and of a dependency label embedding."""
    window: int = Field(default=5, ge=0)
    pos_tags: bool = True
    """Without them every word has the same tag, and there is no POS attention."""
    pos_attention: bool = True
    gcn: bool = True
    """Without it a word hears only itself."""
    dependency_labels: bool = True
    """Without them every arc has the same label."""

    max_span_words: int = Field(default=8, ge=1)
    width_size: int = Field(default=25, ge=1)
    span_pooling: bool = True
    """Without it a span is only its first and last word."""
    filtering: bool = True
    """Without it the best span of every stretch reaches the pair scorer, term or not."""

    biaffine: bool = True
    triaffine_weight: float = Field(default=0.4, ge=0)
    """η1. Zero removes the triaffine score."""
    triaffine_rank: int = Field(default=128, ge=1)
    syntactic_weight: float = Field(default=1.0, ge=0)
    """η2. Zero removes the syntactic-aware score."""
    cross_attention: bool = True

    negatives: int | None = Field(default=100, ge=1)
    """Spans and pairs drawn as negatives per sentence. None trains on all of them."""
    dropout: float = Field(default=0.1, ge=0, lt=1)
    span_dropout: float = Field(default=0.4, ge=0, lt=1)

    @model_validator(mode="after")
    def _scores_pairs(self) -> Self:
        if not (self.biaffine or self.triaffine_weight or self.syntactic_weight):
            raise ValueError("keep one of biaffine, triaffine_weight and syntactic_weight")
        return self

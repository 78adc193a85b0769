"""What GCAE, BiGCN and RGAT share: they judge the polarity of an aspect that is given."""

from aspectra.models.polarity.model import PolarityConfig, PolarityModel, Vocabulary
from aspectra.models.polarity.questions import Question, Reading

__all__ = ["PolarityConfig", "PolarityModel", "Question", "Reading", "Vocabulary"]

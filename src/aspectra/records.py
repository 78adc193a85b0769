"""The record that Aspectra both writes and trains on."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from aspectra.highlight import result_html

Polarity = Literal["positive", "negative", "neutral", "conflict"]
Status = Literal["ok", "empty", "unsupported_language", "error"]
Part = Literal["aspect", "expression", "polarity"]

POLARITIES: tuple[Polarity, ...] = ("positive", "negative", "neutral")
PARTS: tuple[Part, ...] = ("aspect", "expression", "polarity")


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of the user's untouched text, in code points: `text[start:end] == span.text`."""

    text: str
    start: int
    end: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> Self:
        return cls(text[start:end], start, end)

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "start": self.start, "end": self.end}


@dataclass(frozen=True, slots=True)
class Opinion:
    """What is judged, the words that judge it, and how."""

    aspect: Span | None
    """None when the text does not name the thing judged ("Way overpriced")."""
    expression: Span | None
    """None when no particular words carry the opinion."""
    polarity: Polarity | None
    """None from a family that predicts none."""
    confidence: float | None = None
    theme: str | None = None
    category: str | None = None
    column: str | None = None
    """The column that the opinion stands in, when the text joins several."""
    unlabelled: frozenset[Part] = frozenset()
    """In labelled data, the parts that nobody marked. Such a part is None, but not implicit."""

    @property
    def anchor(self) -> Span | None:
        """The span that decides which sentence the opinion belongs to."""
        return self.expression or self.aspect

    @property
    def start(self) -> int:
        """Where the opinion's first word stands; opinions are listed in this order."""
        return min((span.start for span in (self.aspect, self.expression) if span), default=0)

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "aspect": self.aspect and self.aspect.to_dict(),
            "expression": self.expression and self.expression.to_dict(),
            "polarity": self.polarity,
            "confidence": self.confidence,
            "theme": self.theme,
        }
        for part in self.unlabelled:
            del data[part]
        if self.category is not None:
            data["category"] = self.category
        if self.column is not None:
            data["column"] = self.column
        return data


@dataclass(frozen=True, slots=True)
class Parse:
    """The words of a text with their tags and dependency tree."""

    words: tuple[Span, ...]
    tags: tuple[str, ...]
    heads: tuple[int, ...]
    """The index of each word's head, from 0; -1 for a root."""
    relations: tuple[str, ...]


@dataclass(slots=True)
class Result:
    """A text and its opinions, predicted or labelled."""

    text: str
    opinions: list[Opinion] = field(default_factory=list)
    status: Status = "ok"
    row: int | None = None
    """The place of the text in its input, from 1."""
    meta: dict[str, Any] = field(default_factory=dict)
    """The rating, ISO date, id and kept columns of the row."""
    error: str | None = None
    convention: str | None = None
    """The labelling rules that the opinions follow; None for the model's default."""
    parse: Parse | None = None
    """The parse that a data set came with."""
    unlabelled: frozenset[Part] = frozenset()
    """The parts that its data set never marks, so that finding none here proves nothing."""

    def to_dict(self) -> dict[str, Any]:
        """The record as one line of JSON Lines holds it."""
        data: dict[str, Any] = {
            "row": self.row,
            "status": self.status,
            "text": self.text,
            "opinions": [opinion.to_dict() for opinion in self.opinions],
            "meta": self.meta,
        }
        if self.error is not None:
            data["error"] = self.error
        if self.convention is not None:
            data["convention"] = self.convention
        return data

    def _repr_html_(self) -> str:
        """In a notebook, the text shows with its opinions highlighted."""
        return result_html(self)

"""The bodies of requests and responses, as OpenAPI shows them."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from aspectra.records import Polarity, Span, Status


class AnalyzeRequest(BaseModel):
    """Either `text` or `texts`."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = Field(None, examples=["Great food but the service was dreadful."])
    texts: list[Any] | None = Field(None, description="An item that is no text gets a status.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if ("text" in self.model_fields_set) == (self.texts is not None):
            raise ValueError("give either 'text' or 'texts'")
        return self


class ClassifyRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    aspects: list[str] = Field(min_length=1, max_length=200, examples=[["food", "price"]])


class Opinion(BaseModel):
    aspect: Span | None
    expression: Span | None
    polarity: Polarity | None
    confidence: float | None
    theme: str | None
    category: str | None = None


class Result(BaseModel):
    row: int
    status: Status
    text: str
    opinions: list[Opinion]
    meta: dict[str, Any]
    error: str | None = None


class Results(BaseModel):
    results: list[Result]

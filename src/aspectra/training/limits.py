"""The labels that a given model cannot learn as they stand."""

from collections.abc import Iterator, Sequence
from typing import Any

from aspectra.corpora.notes import Kind, Note, quoted
from aspectra.metrics import labelled_for
from aspectra.models.base import Model
from aspectra.records import POLARITIES, Opinion, Result
from aspectra.runtime.tasks import Classifier
from aspectra.text import Sentence, split_sentences
from aspectra.text.alignment import home

Finding = tuple[Kind, str]


def beyond(model: Model[Any, Any], records: Sequence[Result]) -> Iterator[Note]:
    predictor = model.predictor()
    for record in records:
        if model.task == "polarity" and isinstance(predictor, Classifier):
            findings = _for_classifier(predictor, record, model.family)
        else:
            findings = _for_extractor(model, record)
        for kind, message in dict.fromkeys(findings):
            yield Note(kind, record.row or 0, message)


def _for_classifier(classifier: Classifier, record: Result, family: str) -> Iterator[Finding]:
    for opinion in record.opinions:
        if not classifier.covers(opinion):
            name = opinion.anchor.text if opinion.anchor else opinion.category
            why = (
                "is not an aspect and polarity of the kind that it learns"
                if opinion.aspect
                else "marks no aspect in the text, nor a category that it learns"
            )
            yield "unusable", f"for {family}, the {opinion.polarity} label {quoted(name)} {why}"


def _for_extractor(model: Model[Any, Any], record: Result) -> Iterator[Finding]:
    pairs_only = model.task == "pair"
    if pairs_only and not labelled_for(record, {"aspect", "expression"}):
        yield "unusable", f"{model.family} needs both spans of every opinion in a text"
        return
    sentences = split_sentences(record.text)
    for opinion in record.opinions:
        if not sentences:
            yield "unusable", "the text has no words"
        elif opinion.anchor:
            yield from _spans(sentences, opinion, getattr(model.config, "max_span_words", None))
        elif pairs_only or opinion.unlabelled >= {"aspect", "expression"}:
            yield "unusable", "an opinion marks no words"
        if not pairs_only and opinion.polarity not in (*POLARITIES, None):
            yield "adjusted", f"the model has no polarity {opinion.polarity!r}; the spans are kept"


def _spans(
    sentences: Sequence[Sentence], opinion: Opinion, widest: int | None
) -> Iterator[Finding]:
    sentence = sentences[home(sentences, opinion.anchor)]
    for part, span in (("aspect", opinion.aspect), ("expression", opinion.expression)):
        if span is None:
            continue
        name = f"the {part} {quoted(span.text)}"
        if (bounds := sentence.locate(span)) is None:
            yield "adjusted", f"{name} is outside its opinion's sentence, so is not linked to it"
            continue
        first, last = bounds
        start, end = sentence.starts[first], sentence.ends[last]
        if widest and last - first >= widest:
            yield "adjusted", f"{name} has {last - first + 1} words; the model's widest is {widest}"
        elif start > span.start or end < span.end:
            yield "adjusted", f"{name} runs past its sentence, and is cut there"
        elif (start, end) != (span.start, span.end):
            whole = " ".join(sentence.words[first : last + 1])
            yield "adjusted", f"{name} is learned in whole words, as {quoted(whole)}"

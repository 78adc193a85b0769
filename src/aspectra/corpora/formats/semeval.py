"""The XML of SemEval 2014 to 2016, and of MAMS."""

from collections.abc import Iterator
from xml.etree import ElementTree

from aspectra.corpora.formats.common import NO_EXPRESSION, NO_SPANS, polarity
from aspectra.records import Opinion, Result, Span


def read(content: str) -> Iterator[Result]:
    """The 2014 files label terms and categories apart. Where there are terms, they are read."""
    return _sentences(ElementTree.fromstring(content.lstrip()))


def _sentences(root: ElementTree.Element) -> Iterator[Result]:
    tags = ("aspectTerm", "Opinion", "aspectCategory")
    tag = next((tag for tag in tags if root.find(f".//{tag}") is not None), tags[0])
    for sentence in root.iter("sentence"):
        text = sentence.findtext("text") or ""
        opinions = [_opinion(text, element.attrib) for element in sentence.iter(tag)]
        yield Result(text, opinions, convention="semeval")


def _opinion(text: str, label: dict[str, str]) -> Opinion:
    term = label.get("term", label.get("target"))
    named = term not in (None, "NULL")
    return Opinion(
        Span.of(text, int(label["from"]), int(label["to"])) if named else None,
        None,
        polarity(label["polarity"]),
        category=label.get("category"),
        unlabelled=NO_SPANS if term is None else NO_EXPRESSION,
    )

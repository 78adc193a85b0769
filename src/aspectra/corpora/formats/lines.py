"""Benchmarks kept as lines of text: the `####` formats, ACOS, `$T$`, TOWE and SDRN."""

import re
from ast import literal_eval
from collections.abc import Callable, Iterator
from itertools import batched

from aspectra.corpora.formats.common import (
    FROM_ZERO,
    NO_EXPRESSION,
    NO_POLARITY,
    NO_SPANS,
    Tokens,
    by_text,
    polarity,
)
from aspectra.corpora.formats.draft import Draft, Mention
from aspectra.records import Opinion, Result, Span


def _lines(content: str) -> list[str]:
    return [line for line in content.split("\n") if line.strip()]


def read_triplets(content: str) -> Iterator[Result]:
    """ASTE lists every token of a span and DMASTE only the ends; first and last serve both."""
    for line in _lines(content):
        text, labels, *domain = line.split("####")
        tokens = Tokens(text)
        opinions = [
            Opinion(tokens.span(a[0], a[-1]), tokens.span(e[0], e[-1]), polarity(label))
            for a, e, label in literal_eval(labels)
        ]
        yield Result(text, opinions, convention="dmaste" if domain else "aste")


def _lists(line: str) -> tuple[str, list[list[str]]]:
    text, labels = line.rsplit("####", 1)
    try:
        return text, literal_eval(labels.strip())
    except SyntaxError:  # M-ABSA leaves the apostrophes of its translations bare
        inner = re.split(r"""['"]\], *\[['"]""", labels.strip()[3:-3])
        return text, [re.split(r"""['"], *['"]""", label) for label in inner]


def _term(words: str) -> Mention | None:
    return None if words.strip().upper() in ("NULL", "") else Mention(words)


def read_asqp(content: str) -> Iterator[Draft]:
    for row, (text, labels) in enumerate(map(_lists, _lines(content)), 1):
        draft = Draft(text, row, convention="asqp")
        for aspect, category, label, expression in labels:
            draft.add(_term(aspect), _term(expression), label, category=category)
        yield draft


def read_one_asqp(content: str) -> Iterator[Draft]:
    def mention(bounds: str) -> Mention | None:
        start, end = map(int, bounds.split(","))
        return None if start < 0 else Mention(None, start, end)

    for row, (text, labels) in enumerate(map(_lists, _lines(content)), 1):
        draft = Draft(text, row, convention="one-asqp")
        for category, aspect, expression, label in labels:
            sentiment = FROM_ZERO[int(label)]
            draft.add(mention(aspect), mention(expression), sentiment, category=category)
        yield draft


def read_m_absa(content: str) -> Iterator[Draft]:
    """Aspect, category and polarity; or the last two alone, as in the tuples of OATS."""
    for row, (text, labels) in enumerate(map(_lists, _lines(content)), 1):
        draft = Draft(text, row, convention="m-absa")
        for *aspect, category, label in labels:
            if aspect:
                draft.add(_term(aspect[0]), None, label, NO_EXPRESSION, category)
            else:
                draft.add(None, None, label, NO_SPANS, category)
        yield draft


def read_acos(content: str) -> Iterator[Result]:
    for line in _lines(content):
        text, *quads = line.strip().split("\t")
        tokens = Tokens(text)
        opinions = []
        for quad in quads:
            aspect, category, label, expression = quad.split()
            a0, a1, e0, e1 = map(int, f"{aspect},{expression}".split(","))
            spans = tokens.span(a0, a1 - 1), tokens.span(e0, e1 - 1)
            opinions.append(Opinion(*spans, FROM_ZERO[int(label)], category=category))
        yield Result(text, opinions, convention="acos")


def read_marked_terms(content: str) -> Iterator[Result]:
    """Three lines an example: the sentence with `$T$` for the term, the term, the polarity."""

    def label(sentence: str, term: str, answer: str) -> tuple[str, Opinion]:
        start, term = sentence.index("$T$"), term.strip()
        aspect = Span(term, start, start + len(term))
        opinion = Opinion(aspect, None, polarity(answer), unlabelled=NO_EXPRESSION)
        return sentence.replace("$T$", term).rstrip(), opinion

    def labels() -> Iterator[tuple[str, Opinion]]:
        for lines in batched(_lines(content), 3, strict=False):
            if len(lines) < 3:
                raise ValueError("the last example lacks its term or polarity")
            yield label(*lines)

    return by_text(labels(), "semeval")


def read_towe(content: str) -> Iterator[Result]:
    def labels() -> Iterator[tuple[str, Opinion]]:
        for line in _lines(content)[1:]:
            _, _, aspects, expressions = line.split("\t")
            tokens = Tokens([tagged[:-2] for tagged in aspects.split()])
            for aspect in tokens.tagged(aspects.split()):
                for expression in tokens.tagged(expressions.split()):
                    yield tokens.text, Opinion(aspect, expression, None, unlabelled=NO_POLARITY)

    return by_text(labels(), "aste")


def read_sdrn(content: str) -> Iterator[Result]:
    """A term that has no partner becomes an opinion whose other span is None."""
    for block in re.split(r"\n\s*\n", content.strip()):
        words, _, links = block.partition("#Relations")
        tokens = Tokens([line.split("\t")[0] for line in _lines(words)])
        opinions = []
        for link in _lines(links):
            e0, e1, a0, a1 = map(int, link.split())
            spans = tokens.span(a0, a1 - 1), tokens.span(e0, e1 - 1)
            opinions.append(Opinion(*spans, None, unlabelled=NO_POLARITY))
        yield Result(tokens.text, opinions, convention="sdrn")


Reader = Callable[[str], Iterator[Result | Draft]]
_FIELD = r"""(?:'[^']*'|"[^"]*")"""
_SIGNATURES: dict[str, Reader] = {
    r"####\[\([\[(]": read_triplets,
    rf"####\[\[{_FIELD}, *'-?\d+,-?\d+'": read_one_asqp,
    rf"####\[\[{_FIELD}(?:, *{_FIELD}){{3}}\]": read_asqp,
    r"####\[\[": read_m_absa,
    r"\A.*\t-?\d+,-?\d+ \S+ [012] -?\d+,-?\d+": read_acos,
    r"\A.*\$T\$.*\n.+\n\s*(?:-?[01]|[A-Za-z]+)\s*$": read_marked_terms,
    r"\As_id\tsentence\t": read_towe,
    r"^#Relations$": read_sdrn,
}


def recognise(content: str) -> Reader | None:
    head = content[:50_000].lstrip()
    found = (read for sign, read in _SIGNATURES.items() if re.search(sign, head, re.MULTILINE))
    return next(found, None)

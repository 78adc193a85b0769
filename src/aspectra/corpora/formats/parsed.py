"""Benchmarks that come with tags and a dependency tree: those of RGAT, GTS and SynFue."""

import json
from collections.abc import Callable, Iterator, Sequence

from aspectra.corpora.formats.common import NO_EXPRESSION, NO_POLARITY, Tokens, polarity
from aspectra.records import Opinion, Parse, Result


def _parse(
    tokens: Tokens, tags: Sequence[str], heads: Sequence[int | str], relations: Sequence[str]
) -> Parse:
    from_zero = tuple(int(head) - 1 for head in heads)
    return Parse(tuple(tokens.words), tuple(tags), from_zero, tuple(relations))


def read_rgat(content: str) -> Iterator[Result]:
    for item in json.loads(content):
        tokens = Tokens(item["token"])
        opinions = [
            Opinion(
                tokens.span(aspect["from"], aspect["to"] - 1),
                None,
                polarity(aspect["polarity"]),
                unlabelled=NO_EXPRESSION,
            )
            for aspect in item["aspects"]
        ]
        parse = _parse(tokens, item["pos"], item["head"], item["deprel"])
        yield Result(tokens.text, opinions, convention="semeval", parse=parse)


def read_gts(content: str) -> Iterator[Result]:
    for item in json.loads(content):
        tokens = Tokens(item["sentence"])
        opinions = [
            Opinion(aspect, expression, polarity(triple["sentiment"]))
            for triple in item["triples"]
            for aspect in tokens.tagged(triple["target_tags"].split())
            for expression in tokens.tagged(triple["opinion_tags"].split())
        ]
        parse = _parse(tokens, item["postag"], item["head"], item["deprel"])
        yield Result(tokens.text, opinions, convention="aste", parse=parse)


def read_synfue(content: str) -> Iterator[Result]:
    for item in json.loads(content):
        tokens = Tokens(item["tokens"])
        terms = [tokens.span(entity["start"], entity["end"]) for entity in item["entities"]]
        opinions = []
        for relation in item["relations"]:
            ends = relation["head"], relation["tail"]
            aspect, expression = sorted(ends, key=lambda i: item["entities"][i]["type"] != "Asp")
            opinions.append(Opinion(terms[aspect], terms[expression], None, unlabelled=NO_POLARITY))
        parse = _parse(tokens, item["pos"], item["dep"], item["dep_label"])
        yield Result(tokens.text, opinions, convention="aste", parse=parse)


READERS: dict[tuple[str, ...], Callable[[str], Iterator[Result]]] = {
    ("token", "aspects"): read_rgat,
    ("sentence", "triples"): read_gts,
    ("tokens", "dep_label"): read_synfue,
}
"""By the keys that give that format's items away."""

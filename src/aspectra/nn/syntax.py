"""Tags and dependency trees: those that a data set came with, or spaCy's on our own words."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from threading import Lock
from typing import Any

from aspectra.errors import AspectraError, require
from aspectra.records import Parse, Result, Span
from aspectra.text import Sentence, split_sentences

DEFAULT_PIPELINE = "en_core_web_sm"
CACHED_SENTENCES = 50_000

Words = tuple[str, ...]
_Tree = tuple[Words, tuple[int, ...], Words]
"""Tags, heads and relations."""

_NEGATED = re.compile(r"(.+)(n't)", re.IGNORECASE)
_trees: dict[tuple[str, Words], _Tree] = {}
_parsing = Lock()


def load_pipeline(name: str, exclude: Sequence[str] = ()) -> Any:
    """An installed spaCy pipeline, or one in a folder."""
    require("syntax", "spacy")
    import spacy

    try:
        return spacy.load(name, exclude=list(exclude))
    except OSError as error:
        raise AspectraError(
            f"The spaCy pipeline {name!r} is not installed. Run: python -m spacy download {name}"
        ) from error


@cache
def _parsing_pipeline(name: str) -> Any:
    nlp = load_pipeline(name, exclude=("ner", "lemmatizer", "attribute_ruler", "senter"))
    if not nlp.has_pipe("parser"):
        raise AspectraError(
            f"The spaCy pipeline {name!r} has no parser. Use one such as {DEFAULT_PIPELINE}."
        )
    return nlp


class Parser:
    """Loads its pipeline when first needed, and remembers the sentences that it has parsed."""

    def __init__(self, pipeline: str = DEFAULT_PIPELINE) -> None:
        self.pipeline = pipeline

    def parse(self, records: Sequence[Result]) -> list[list[Parse]]:
        """A record's own parse, or else one for each of `split_sentences(record.text)`."""
        split = [[] if record.parse else split_sentences(record.text) for record in records]
        parses = iter(self.parse_sentences([sentence for each in split for sentence in each]))
        return [
            [record.parse] if record.parse else [next(parses) for _ in sentences]
            for record, sentences in zip(records, split, strict=True)
        ]

    def parse_sentences(self, sentences: Sequence[Sentence]) -> list[Parse]:
        """One tree for each sentence. Its words are as a model reads them: `&amp;` is `&`."""
        keys = [(self.pipeline, tuple(sentence.words)) for sentence in sentences]
        with _parsing:
            if len(_trees) > CACHED_SENTENCES:
                _trees.clear()
            if new := [key for key in dict.fromkeys(keys) if key not in _trees]:
                _trees.update(zip(new, self._run([words for _, words in new]), strict=True))
            trees = [_trees[key] for key in keys]
        return [
            Parse(
                tuple(map(Span, sentence.words, sentence.starts, sentence.ends, strict=True)),
                *tree,
            )
            for sentence, tree in zip(sentences, trees, strict=True)
        ]

    def _run(self, sentences: Sequence[Words]) -> Iterable[_Tree]:
        nlp = _parsing_pipeline(self.pipeline)
        from spacy.tokens import Doc

        split = [_tokens(words) for words in sentences]
        docs = (
            Doc(nlp.vocab, tokens, sent_starts=[i == 0 for i in range(len(tokens))])
            for tokens, _ in split
        )
        parsed = nlp.pipe(docs, batch_size=128)
        return [_tree(doc, owners) for doc, (_, owners) in zip(parsed, split, strict=True)]


def sentence_of(words: Sequence[Span]) -> Sentence:
    """A data set's own tokens as one sentence."""
    starts, ends = [word.start for word in words], [word.end for word in words]
    return Sentence([word.text for word in words], starts, ends, range(len(words)))


def _tokens(words: Words) -> tuple[list[str], list[int]]:
    """The tokens that spaCy was trained on, where "wasn't" is two, and the word of each."""
    tokens: list[str] = []
    owners: list[int] = []
    for index, word in enumerate(words):
        word = word.replace("’", "'")
        parts = negated.groups() if (negated := _NEGATED.fullmatch(word)) else (word,)
        tokens += parts
        owners += [index] * len(parts)
    return tokens, owners


def _tree(doc: Any, owners: list[int]) -> _Tree:
    """A word of two tokens takes the place of the one nearer the root."""
    tops: dict[int, Any] = {}
    for token, word in zip(doc, owners, strict=True):
        if word not in tops or len([*token.ancestors]) < len([*tops[word].ancestors]):
            tops[word] = token
    return (
        tuple(token.tag_ or token.pos_ for token in tops.values()),
        tuple(-1 if token.head.i == token.i else owners[token.head.i] for token in tops.values()),
        tuple(token.dep_.lower() for token in tops.values()),
    )

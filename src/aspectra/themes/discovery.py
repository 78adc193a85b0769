"""Find the themes of a set of reviews.

A candidate is a name: an aspect that the reviews often use, or one of the table's topics. Names
are chosen greedily by how much nearer each brings the opinions to some chosen name (facility
location). Nothing is random, and the outcome is only a list of names and descriptions, which is
assigned like any list of the user's.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from aspectra.records import Result
from aspectra.themes.scoring import Scorer, Wording, embed_opinions, wordings
from aspectra.themes.table import Table, Vectors, words

MAX_DISCOVERED = 24
SAMPLED_TEXTS = 6_000
_OPINIONS_A_TEXT = 12
_CANDIDATE_TERMS = 400
_DESCRIPTION_TERMS = 8


def discover(table: Table, results: Iterable[Result], limit: int) -> dict[str, str]:
    sample = [
        (index, wording)
        for index, result in enumerate(_sample(results))
        for wording in list(wordings(result))[:_OPINIONS_A_TEXT]
    ]
    if not sample:
        return {}
    worded = [wording for _, wording in sample]
    vectors = embed_opinions(table, worded)
    terms = Counter(_term(w.aspect) for w in worded if w.aspect)
    names = [*table.config.topics, *(term for term, _ in terms.most_common(_CANDIDATE_TERMS))]
    meanings = table.embed(names)
    gain = np.maximum(meanings @ vectors.T - table.config.threshold, 0)
    best = np.zeros(len(vectors), np.float32)
    themes = {}
    for _ in range(limit):
        gains = np.maximum(gain - best, 0).sum(axis=1)
        at = int(gains.argmax())
        if gains[at] <= 0:
            break
        best = np.maximum(best, gain[at])
        themes[names[at].capitalize()] = ""
    return themes


def _term(text: str) -> str:
    return " ".join(text.lower().split())


def _sample(results: Iterable[Result]) -> list[Result]:
    """The texts with the lowest hashes: the same ones in whatever order the results come."""
    judged = (result for result in results if result.opinions)
    return heapq.nsmallest(
        SAMPLED_TEXTS, judged, lambda r: (crc32(r.text.encode(errors="replace")), r.text)
    )

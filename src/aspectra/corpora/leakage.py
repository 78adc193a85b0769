"""Keep the texts that are reported or selected on out of a training pool."""

import re
from collections.abc import Iterable

from aspectra.records import Result

_NOISE = re.compile(r"-[lr][rsc]b-|[\W_]")
_SENTENCE_END = re.compile(r"[.!?。！？\n]")
_HAN = re.compile(r"[\u4e00-\u9fff]")


def reduced(text: str) -> str:
    """Only the letters and digits, so that tokenising and letter case hide no copy."""
    return _NOISE.sub("", text.lower())


def _prints(text: str) -> set[str]:
    """The whole text, and each sentence that is too long to be a stock phrase."""
    long = 12 if _HAN.search(text) else 30
    sentences = map(reduced, _SENTENCE_END.split(text))
    return {reduced(text), *(sentence for sentence in sentences if len(sentence) >= long)} - {""}


class HeldOut:
    """`text in held_out` when the text is one of these, or shares a long sentence with one."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._prints = {fingerprint for text in texts for fingerprint in _prints(text)}

    def __contains__(self, text: str) -> bool:
        return not self._prints.isdisjoint(_prints(text))


def without_leaks(pool: Iterable[Result], held_out: Iterable[Result]) -> list[Result]:
    texts = HeldOut(record.text for record in held_out)
    return [record for record in pool if record.text not in texts]

"""Tell text in another language from text that a model can read.

The identifier is CLD2, which is compiled, loads in milliseconds and reads no model file. Like any
identifier it errs on a few words, so doubt always goes to the model's own language.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice

import regex

from aspectra.text.markup import strip_markup

_SAMPLE = 1_000  # characters
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LATIN = regex.compile(r"[\p{Latin}\p{M}]")
_HAN_ONLY = regex.compile(r"\p{Han}+")
_LINK = re.compile(r"https?://\S+|www\.\S+")

# Common in English reviews, and seldom words or loans in other languages: so no "a", "in" or "top".
_FUNCTION_WORDS = """
    the and with this that these they them their there you your our she it its are were been
    have has had does did not dont doesnt didnt cant wont isnt would could should very too but
    from about after when what which why how than only much more most any really never always
"""
_VERDICT_WORDS = """
    good great nice best better love loved like excellent amazing awesome superb lovely perfect
    delicious tasty yummy yum friendly helpful useful easy clean fresh cheap works work working
    worst worse poor awful terrible horrible useless waste rude slow dirty bland broken boring
    overpriced expensive sucks gud luv
"""
_OTHER_WORDS = "please thanks thank food staff price quality plz pls"
VERDICTS = frozenset(_VERDICT_WORDS.split())
_ENGLISH = VERDICTS.union(_FUNCTION_WORDS.split(), _OTHER_WORDS.split())
# Two or three words are too few for the identifier, unless one of them gives the language away.
_FOREIGN_WORDS = """
    muy bueno malo excelente gracias producto servicio muito bom ótimo ruim não péssimo très
    produit merci mauvais sehr nicht schlecht danke molto ottimo buono pessimo prodotto goed slecht
    bardzo dobry çok güzel bagus sangat mycket
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())
# A guess from a few words is believed only for languages in which reviews are often written.
_COMMON = frozenset({"es", "pt", "fr", "de", "it", "nl", "pl", "tr", "id", "vi", "sv", "ro", "cs"})
_ISO_CODES = {"zh-Hant": "zh", "iw": "he", "jw": "jv"}


def is_foreign(text: str, language: str) -> bool:
    """Whether `text` is clearly not in `language`, an ISO 639-1 code."""
    if language == "en":
        opening = text[:200].lower().split()
        if text[:_SAMPLE].isascii() and 4 * sum(map(_ENGLISH.__contains__, opening)) > len(opening):
            return False  # most English ends here
        return _is_not_english(_words(text))
    words = _words(text)
    if language not in _codes() or (
        language in ("zh", "ja") and _HAN_ONLY.fullmatch("".join(words))
    ):
        return False
    shares = _shares(words, hint=language)
    return bool(shares) and shares[language] < 25


def detect(texts: Iterable[str]) -> str:
    """The ISO 639-1 code of the language that most of the texts are in; "en" if none shows."""
    votes: Counter[str] = Counter()
    for text in islice(texts, 2_000):
        votes.update(_shares(_words(text), guess=True))
    return max(votes, key=votes.__getitem__, default="en")


def _is_not_english(words: list[str]) -> bool:
    letters = "".join(words)
    if not letters.isascii() and 2 * len(_LATIN.findall(letters)) < len(letters):
        return True
    english = sum(word in _ENGLISH for word in words)
    if 6 * english >= len(words):
        return False
    if len(words) < 4:
        return not _FOREIGN.isdisjoint(words)
    shares = _shares(words, hint="en")
    if not shares and not english:
        shares = _shares(words, hint="en", guess=True)
    if len(words) < 8 and letters.isascii() and _COMMON.isdisjoint(shares):
        return False
    return bool(shares) and shares["en"] < 25


def _words(text: str) -> list[str]:
    plain, _ = strip_markup(_LINK.sub(" ", text[:_SAMPLE]))
    return _WORD.findall(plain.lower())


def _shares(words: list[str], hint: str | None = None, guess: bool = False) -> Counter[str]:
    """The percentage of the words in each language; nothing if CLD2 cannot tell."""
    import pycld2

    reliable, _, found = pycld2.detect(
        " ".join(words), isPlainText=True, hintLanguage=hint and _codes()[hint], bestEffort=guess
    )
    shares: Counter[str] = Counter()
    for _, code, percent, _ in found:
        if reliable and code != "un":
            shares[_ISO_CODES.get(code, code)] += percent
    return shares


@cache
def _codes() -> dict[str, str]:
    """CLD2's own code for each language that it can find, by ISO code."""
    import pycld2

    known = set(pycld2.DETECTED_LANGUAGES)
    codes = [code for name, code in pycld2.LANGUAGES if name in known and code != "zh-Hant"]
    return {_ISO_CODES.get(code, code): code for code in codes}

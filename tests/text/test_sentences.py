import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra import Span
from aspectra.text import split_sentences, split_words
from aspectra.text.alignment import home
from aspectra.text.sentences import MAX_WORDS
from tests.strategies import reviews


def sentences(text):
    return [text[s.starts[0] : s.ends[-1]] for s in split_sentences(text)]


@pytest.mark.parametrize(
    "parts",
    [
        ["good food.", "the room was bad.", "Never again!!!", "ok"],
        ["I'm fine.", "It's fine."],
        ['"It is bad.', 'Very bad."', "We left."],
        ["Dr. Who is 3.5 times better, e.g. at 9 a.m. on Sundays."],
        ["Fine... but slow...", "Would not return"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(parts):
    assert sentences(" ".join(parts)) == parts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was bad.Really bad", ["It was bad.", "Really bad"]),
        ("Pros\r\n- quiet\r\n- cheap", ["Pros", "- quiet", "- cheap"]),
        ("The room was\nvery dirty", ["The room was\nvery dirty"]),
        ("nice lid<br />weak zip", ["nice lid", "weak zip"]),
        ("屏幕很清晰。电池不耐用！", ["屏幕很清晰。", "电池不耐用！"]),
    ],
)
def test_other_boundaries(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The chef’s soup isn't hot!!", ["The", "chef", "’s", "soup", "isn't", "hot", "!!"]),
        ("value/quality", ["value", "/", "quality"]),
        ("好看的USB线", ["好", "看", "的", "USB", "线"]),
        ("don&#39;t <b>buy</b> &amp;amp; go", ["don't", "buy", "&", "go"]),
        ("price <cheap> R&D;", ["price", "<", "cheap", ">", "R", "&", "D", ";"]),
        ("a\u200bb\x00\ud83d👍🏽", ["a", "b", "👍🏽"]),
    ],
)
def test_words(text, words):
    assert split_words(text).words == words


def test_combining_accents_stay_in_their_word():
    text = unicodedata.normalize("NFD", "crème brûlée")
    assert split_words(text).words == text.split()


def test_a_span_never_holds_a_tag():
    text = "so <b>very good</b> indeed"
    assert split_words(text).span(text, 0, 3).text == "very good"


@given(reviews, st.integers(1, 40))
def test_every_word_belongs_to_exactly_one_sentence(text, copies):
    text *= copies
    split = split_sentences(text)
    owned = [(index, s.starts[i], s.ends[i]) for index, s in enumerate(split) for i in s.core]
    whole = split_words(text)
    assert [word[1:] for word in owned] == list(zip(whole.starts, whole.ends, strict=True))
    assert all(len(sentence.words) <= MAX_WORDS for sentence in split)
    assert all(home(split, Span.of(text, start, end)) == index for index, start, end in owned)

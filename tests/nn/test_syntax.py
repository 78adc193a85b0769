import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectra import Result, Span
from aspectra.errors import AspectraError
from aspectra.nn.syntax import Parser
from aspectra.records import Parse
from aspectra.text import split_sentences


def test_a_real_parse_of_each_sentence():
    [[first, second]] = Parser().parse([Result("The food was great.  The waiter wasn’t polite.")])
    assert first.heads == (1, 2, -1, 2, 2)
    assert first.relations == ("det", "nsubj", "root", "acomp", "punct")
    assert first.tags[:4] == ("DT", "NN", "VBD", "JJ")
    assert second.words[2] == Span("wasn’t", 32, 38)
    assert second.heads == (1, 2, -1, 2, 2)


def test_a_records_own_parse_needs_no_pipeline():
    own = Parse((Span("Fine", 0, 4),), ("JJ",), (-1,), ("root",))
    assert Parser("xx_core_absent_sm").parse([Result("Fine", parse=own), Result("")]) == [[own], []]


def test_a_missing_pipeline_gives_its_install_command():
    with pytest.raises(AspectraError, match="python -m spacy download xx_core_absent_sm"):
        Parser("xx_core_absent_sm").parse([Result("Fine")])


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["food", "can't", "isn't", "n't", "was", "😍", ",", ".", "\n"])))
def test_any_text_gets_one_tree_a_sentence_on_our_words(words):
    text = " ".join(words)
    [parses] = Parser().parse([Result(text)])
    for parse, sentence in zip(parses, split_sentences(text), strict=True):
        assert [text[word.start : word.end] for word in parse.words] == sentence.words
        assert parse.heads.count(-1) == 1
        for at in range(len(parse.heads)):
            for _ in parse.heads:
                at = parse.heads[at] if at >= 0 else at
            assert at == -1

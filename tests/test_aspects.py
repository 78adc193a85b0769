import pytest

import aspectra
from aspectra import AspectraError
from tests.models.classifiers import build, categories, write_vectors


def verdicts(found):
    return {name: [o.polarity for o in opinions] for name, opinions in found.items()}


def aspects(found):
    return {name: [o.aspect and o.aspect.text for o in own] for name, own in found.items()}


def test_an_absent_aspect_is_not_mentioned(analyzer):
    found = analyzer.classify(
        "Great food but the service was dreadful.", ["food", "Service", "wifi"]
    )
    assert verdicts(found) == {"food": ["positive"], "Service": ["negative"], "wifi": []}
    assert found["food"][0].expression.text == "Great"


def test_each_mention_has_its_own_polarity(analyzer):
    text = "The lunch menu is great but the dinner menu is dull."
    assert verdicts(analyzer.classify(text, ["menus", "lunch menu"])) == {
        "menus": ["positive", "negative"],
        "lunch menu": ["positive"],
    }


def test_another_of_the_same_kind_is_not_the_aspect(analyzer):
    assert analyzer.classify("The dinner menu is dull.", ["lunch menu"]) == {"lunch menu": []}


def test_an_implied_topic_is_found(analyzer):
    found = analyzer.classify(
        "The pizza was delicious. Way overpriced.", ["price", "food", "staff"]
    )
    assert verdicts(found) == {"price": ["negative"], "food": ["positive"], "staff": []}


def test_a_mention_without_an_opinion_goes_to_the_classifier(analyzer):
    [opinion] = analyzer.classify("We sat by the window.", ["window"])["window"]
    assert (opinion.aspect.start, opinion.expression) == (14, None)
    assert opinion.polarity and 0 < opinion.confidence <= 1


def test_part_of_a_word_is_no_mention(analyzer):
    assert analyzer.classify("We parked the car.", ["ark"]) == {"ark": []}


@pytest.mark.parametrize("text", ["", " ", None])
def test_a_blank_mentions_nothing(analyzer, text):
    assert analyzer.classify(text, ["food"]) == {"food": []}


def test_another_language_is_not_taken_for_silence(analyzer):
    text = "La comida estaba muy rica, pero el servicio fue demasiado lento."
    assert analyzer.analyze(text).status == "unsupported_language"
    with pytest.raises(AspectraError, match="not in the model's language"):
        analyzer.classify(text, ["food"])


def test_bad_names_are_refused(analyzer):
    with pytest.raises(TypeError, match="list of names"):
        analyzer.classify("Nice.", "food")
    with pytest.raises(AspectraError, match="cannot name an aspect"):
        analyzer.classify("Nice.", ["food", " "])
    with pytest.raises(AspectraError, match="not both"):
        aspectra.load(themes=["Food"], aspects=["food"])
    assert analyzer.classify("Great food.", []) == {}


def test_loaded_aspects_give_each_row_what_classify_gives(analyzer):
    texts = ["The service was slow.", None, "We sat by the window. Great food.", "Lovely view."]
    names = ["service", "window"]
    results = list(aspectra.load(aspects=names).analyze_many(texts))
    assert [[o.theme for o in r.opinions] for r in results] == [["service"], [], ["window"], []]
    for text, result in zip(texts, results, strict=True):
        assert result.opinions == [
            o for own in analyzer.classify(text, names).values() for o in own
        ]


@pytest.mark.parametrize("family", ["gcae", "bigcn", "rgat"])
def test_a_family_that_only_classifies_judges_mentions_and_implying_words(family, tmp_path):
    build(family, write_vectors(tmp_path / "vectors.txt")).save(tmp_path / "model")
    names = ["room", "food", "parking"]
    found = aspectra.load(tmp_path / "model").classify("A nice room and a cold pizza.", names)
    assert aspects(found) == {"room": ["room"], "food": ["pizza"], "parking": []}
    assert all(o.polarity for own in found.values() for o in own)


def test_the_category_form_judges_the_categories_that_a_text_is_about(tmp_path):
    build("gcae", write_vectors(tmp_path / "vectors.txt"), categories()).save(tmp_path / "model")
    analyzer = aspectra.load(tmp_path / "model")
    found = analyzer.classify("The pizza was cold.", ["FOOD#QUALITY", "service"])
    [opinion] = found["FOOD#QUALITY"]
    assert opinion.polarity and opinion.category == "FOOD#QUALITY"
    assert found["service"] == []
    with pytest.raises(AspectraError, match="'pizza' is not a category"):
        analyzer.classify("The pizza was cold.", ["pizza"])

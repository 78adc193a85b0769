import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra.text.language import detect, is_foreign

ENGLISH = [
    "ok",
    "10",
    "👍👍",
    "N/A",
    "great pizza",
    "Sturdy tripod.",
    "gud app plz fix",
    "Crème brûlée superb",
    "sauteed zucchini",
    "WORST HOTEL EVER!!!",
    "app keeps crashin wen i opn it",
    "Tacos al pastor, carne asada, horchata: yum",
    "The 小笼包 were the best that we had in Taipei.",
    "<p>Zip broke</p> https://example.com/de/produkte/reissverschluss",
]
FOREIGN = [
    "Muy bueno",
    "好",
    "屏幕很清晰，但是电池不耐用。",
    "Отличный телефон",
    "La comida estaba fría y el camarero fue grosero.",
    "Das Zimmer war sauber, aber das Frühstück eine Enttäuschung.",
    "La livraison a pris trois semaines et le colis était abîmé.",
    "Il cibo era delizioso ma il servizio lento",
]


@pytest.mark.parametrize("text", ENGLISH)
def test_short_or_sloppy_english_is_not_turned_away(text):
    assert not is_foreign(text, "en")


@pytest.mark.parametrize("text", FOREIGN)
def test_other_languages_are_foreign_to_english(text):
    assert is_foreign(text, "en")


def test_a_model_of_another_language():
    english = "The battery lasts for days and the screen is very bright."
    assert is_foreign(english, "zh") and is_foreign(english, "es")
    assert not is_foreign(FOREIGN[2], "zh") and not is_foreign("一般般", "zh")
    assert not is_foreign(FOREIGN[4], "es")
    assert not is_foreign(english, "a code that nobody has")


def test_detect_gives_the_language_of_most_texts():
    assert detect([FOREIGN[2], "这家酒店的服务很好。", "Nice place to stay"]) == "zh"
    assert detect([FOREIGN[5]]) == "de"
    assert detect(["", "10"]) == "en"


@given(st.text(st.characters(exclude_categories=())), st.sampled_from(["en", "zh", "he", "fr"]))
def test_any_text_gets_an_answer(text, language):
    assert is_foreign(text, language) in (True, False)

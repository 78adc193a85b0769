import shutil
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aspectra
from aspectra import AspectraError, Opinion, Result, Span
from aspectra.runtime.folder import BUNDLED, Manifest
from aspectra.themes import open_themes
from aspectra.themes.scoring import embed_opinions, wordings
from tests.samples import labelled, record

THEMES = {
    "Price": "what it costs",
    "Delivery": "timing of orders and how drivers behave",
    "Food": "taste and freshness",
}


def themes_of(finder, result, themes=THEMES):
    [themed] = finder.assign([result], themes)
    return [opinion.theme for opinion in themed.opinions]


@pytest.mark.parametrize(
    ("text", "aspect", "expression", "theme"),
    [
        ("Way overpriced.", None, "overpriced", "Price"),
        ("It turned up two hours late.", None, "two hours late", "Delivery"),
        ("The noodles were bland.", "noodles", "bland", "Food"),
        ("The password reset is broken.", "password reset", "broken", None),
        ("Love this place.", "place", "Love", None),
    ],
)
def test_an_opinion_gets_its_theme_or_none(finder, text, aspect, expression, theme):
    assert themes_of(finder, record(text, (aspect, expression, "negative"))) == [theme]


def test_opinions_of_one_sentence_keep_their_own_themes(finder):
    result = record(
        "Tasty curry but a rude courier and far too expensive.",
        ("curry", "Tasty", "positive"),
        ("courier", "rude", "negative"),
        (None, "too expensive", "negative"),
    )
    assert themes_of(finder, result) == ["Food", "Delivery", "Price"]
    assert [opinion.theme for opinion in result.opinions] == [None] * 3


def test_general_praise_has_a_theme_if_the_user_lists_one(finder):
    result = record("Highly recommended!", (None, "Highly recommended", "positive"))
    assert themes_of(finder, result, ["Price", "Overall"]) == ["Overall"]


def test_a_word_that_the_table_lacks_matches_itself(finder):
    result = record("The Zorblax is awful.", ("Zorblax", "awful", "negative"))
    assert themes_of(finder, result, ["Quuxify", "Zorblax"]) == ["Zorblax"]


def test_accents_and_case_change_nothing(finder):
    assert finder.table.rows("CAFÉ cafe\u0301") == finder.table.rows("cafe cafe")


def test_no_themes_clear_the_old_ones(finder):
    [themed] = finder.assign(labelled()[:1], THEMES)
    assert themed.opinions[0].theme == "Food"
    assert themes_of(finder, themed, {}) == [None]


def test_assignment_is_lazy_and_keeps_every_row(finder):
    endless = (Result("", status="empty", row=row) for row in count())
    assert [r.row for r in islice(finder.assign(endless, THEMES), 3_000)] == list(range(3_000))


@given(st.text(max_size=300), st.integers(0, 300), st.integers(0, 300))
def test_an_opinions_vector_is_the_same_beside_others(finder, text, start, length):
    span = Span.of(text, min(start, len(text)), min(start + length, len(text)))
    own = list(wordings(Result(text, [Opinion(None, span, None), Opinion(None, None, None)])))
    others = [wording for result in labelled() for wording in wordings(result)]
    alone = embed_opinions(finder.table, own)
    assert span.text in own[0].clause in own[0].sentence in text
    assert np.isfinite(alone).all()
    np.testing.assert_array_equal(alone, embed_opinions(finder.table, others + own)[-2:])


def test_the_analyzer_assigns_the_themes_of_a_file(tmp_path):
    path = tmp_path / "themes.toml"
    path.write_text('"Meals" = "the food"\n"Team" = "staff and service"\n')
    result = aspectra.load(themes=path).analyze("Great food but the service was dreadful.")
    assert [opinion.theme for opinion in result.opinions] == ["Meals", "Team"]


def test_only_an_english_folder_borrows_the_bundled_table(tmp_path, finder):
    Manifest(family="gcae", settings={}).write(tmp_path)
    assert open_themes(tmp_path).table.config == finder.table.config
    Manifest(family="gcae", language="es", settings={}).write(tmp_path)
    with pytest.raises(AspectraError, match="no themes folder for its language, 'es'"):
        open_themes(tmp_path)


def test_a_damaged_table_is_named(tmp_path):
    shutil.copytree(BUNDLED / "themes", tmp_path / "themes")
    (tmp_path / "themes" / "vectors.safetensors").write_bytes(b"half a download")
    with pytest.raises(AspectraError, match=r"vectors\.safetensors is damaged"):
        open_themes(tmp_path)

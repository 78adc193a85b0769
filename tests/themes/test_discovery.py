import pytest

from aspectra import Result
from aspectra.themes import discovery, write_themes
from tests.samples import record

SAID = {
    "Battery": [("battery", "weak"), ("battery life", "short"), ("charge", "gone by noon")],
    "Screen": [("screen", "dim"), ("display", "too dark"), ("screen", "blurry")],
    "Price": [(None, "overpriced"), (None, "too expensive"), ("cost", "high")],
    None: [("company", "great"), (None, "highly recommended"), ("product", "terrible")],
}


@pytest.fixture(scope="module")
def results():
    return [
        record(f"{opening} {aspect or 'it'} is {expression}.", (aspect, expression, "negative"))
        for opening in ("Well,", "So", "Honestly,")
        for pairs in SAID.values()
        for aspect, expression in pairs
    ]


def assigned(finder, results, themes):
    return [result.opinions[0].theme for result in finder.assign(results, themes)]


def test_like_terms_make_one_theme_and_general_praise_makes_none(finder, results):
    themes = finder.discover(results)
    assert set(themes) == {"Battery", "Screen", "Price"}
    assert "battery life" in themes["Battery"]
    assert assigned(finder, results, themes) == [name for name in SAID for _ in range(3)] * 3


def test_a_saved_list_assigns_the_same(finder, results, tmp_path):
    themes = finder.discover(results)
    write_themes(themes, tmp_path / "themes.toml")
    assert assigned(finder, results, tmp_path / "themes.toml") == assigned(finder, results, themes)


def test_the_sample_is_the_same_in_any_order(finder, results, monkeypatch):
    monkeypatch.setattr(discovery, "SAMPLED_TEXTS", 24)
    themes = list(finder.discover(iter(results)).items())
    assert themes
    assert list(finder.discover(reversed(results)).items()) == themes


def test_the_largest_theme_comes_first_and_the_limit_holds(finder, results):
    more = [record(f"Day {n}: blurry screen.", ("screen", "blurry", "negative")) for n in range(9)]
    assert next(iter(finder.discover(results + more))) == "Screen"
    assert list(finder.discover(results + more, limit=1)) == ["Screen"]


def test_a_term_of_the_trade_names_its_own_theme(finder, results):
    more = [
        record(f"The zorblax is {e}.", ("zorblax", e, "negative")) for e in ("odd", "bent", "off")
    ]
    assert "Zorblax" in finder.discover(results + more)


def test_too_little_gives_no_themes(finder, results):
    assert finder.discover([]) == finder.discover([Result("Hello.")]) == {}
    assert finder.discover(results[:1]) == {}

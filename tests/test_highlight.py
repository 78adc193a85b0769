import re

from hypothesis import given
from hypothesis import strategies as st

from aspectra import Opinion, Result, Span
from aspectra.highlight import cut
from tests.samples import record


@given(st.text("ab 😍电\u0301\n<", min_size=1), st.data())
def test_parts_rebuild_the_text_and_every_span_however_they_overlap(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = st.none() | edges.map(lambda pair: Span.of(text, *pair))
    opinions = data.draw(st.lists(st.builds(Opinion, spans, spans, st.just("positive"))))
    parts, places = cut(text, opinions)
    assert "".join(parts) == text
    for opinion, place in zip(opinions, places, strict=True):
        for span, indexes in zip((opinion.aspect, opinion.expression), place, strict=True):
            assert "".join(parts[index] for index in indexes) == (span.text if span else "")


def test_a_notebook_shows_the_opinions_highlighted_and_markup_as_text():
    result = record("😍 <script> The <b>hinge is solid.", ("<b>hinge", "solid", "positive"))
    html = result._repr_html_()
    assert re.findall(r"<mark[^>]*>(.*?)</mark>", html) == ["&lt;b&gt;hinge", "solid"]
    assert "+ positive" in html
    assert "<script>" not in html and "<b>" not in html


def test_a_notebook_says_why_there_are_no_opinions():
    assert "unsupported language" in Result("Hola", status="unsupported_language")._repr_html_()

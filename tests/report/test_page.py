"""The report as a reader meets it, in Chromium."""

import json
import re

import pytest
from selenium.webdriver import ActionChains, Keys

from aspectra import Result, summarize, write_report
from aspectra.report import quotes
from tests.report.browser import find_chromium, open_chromium
from tests.report.worked import GREAT, LATE, themed, worked_example

pytestmark = pytest.mark.skipif(not find_chromium(), reason="needs chromium and chromedriver")

# For every number on the page: its count, and what the quotes then say and hold.
CLICK_ALL = """
return [...document.querySelectorAll("[data-quotes]")].map((button) => {
  button.click();
  const more = document.getElementById("quotes-more");
  while (!more.hidden) more.click();
  const shown = document.querySelectorAll("#quotes-list li").length;
  const status = document.getElementById("quotes-count").textContent;
  return [JSON.parse(button.dataset.quotes).count, shown, status];
});
"""


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, results, width=1200, **options):
        write_report(summarize(results, **options), self.path)
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get(self.path.as_uri())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return [" ".join(text.split()) for text in self.browser.execute_script(script, selector)]

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()
        return self.browser.switch_to.active_element


@pytest.fixture(scope="module")
def browser():
    with open_chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path / "report.html")
    assert browser.get_log("browser") == []  # no script error, and nothing was fetched or blocked


def test_the_page_shows_the_worked_example(page):
    page.open(worked_example(), by="branch")
    assert page.texts(".headline") == [
        "The most complaints are about Delivery, in 14 reviews (23%).",
        "The most praise is for Pizza, in 32 reviews (53%).",
    ]
    assert page.texts(".themes tbody tr:first-child .figure") == ["35", "32", "+91"]
    assert page.texts(".negative .effects tbody tr")[0] == "Delivery 14 −0.69 −1.05 to −0.32"
    assert page.texts(".periods .negative tr")[1] == "Delivery ▲ rising 20% 0% 0% 0% 60% 60%"
    assert page.texts(".groups .negative tr")[2] == "Noise 0% 33% ▲"
    assert page.texts("#rows td:nth-child(2)") == ["58", "2", "2", "1", "1", "64"]


def test_every_number_leads_to_exactly_its_reviews(page):
    page.open(worked_example(), by="branch")
    clicks = page.browser.execute_script(CLICK_ALL)
    assert len(clicks) > 50
    for count, shown, status in clicks:
        assert shown == count and re.fullmatch(rf"{count} (review|row)s?", status)


def test_sampled_quotes_leave_counts_whole_and_no_number_without_a_quote(page, monkeypatch):
    monkeypatch.setattr(quotes, "BUDGET", 6_000)
    page.open(worked_example() * 10, by="branch")
    assert "140 reviews" in page.texts(".headline")[0]
    assert "it quotes a sample" in page.find(".method").text
    for count, shown, status in page.browser.execute_script(CLICK_ALL):
        assert 0 < shown <= count
        assert shown == count or status.startswith(f"A sample of {shown} from {count} ")


def test_quotes_are_highlighted_and_searchable(page):
    page.open(worked_example())
    page.find(".top.negative .figure").click()
    assert page.find("#quotes-title").text == "Complaints: Delivery"
    assert page.texts("li:first-child mark") == ["delivery", "late"]  # after two emoji
    page.find("#quotes-search").send_keys("COURIER slow")
    assert page.find("#quotes-count").text == "2 found in 14 reviews"
    assert page.texts("li:first-child mark.aspect") == ["courier", "driver"]


def test_a_long_chinese_review_is_cut_to_its_sentence(page):
    text = "我们周二到的🚗。" * 30 + "屏幕很清晰，但是电池不耐用。" + "后来就回家了。" * 30
    page.open([themed(text, ("电池", "不耐用", "negative", "电池"))])
    assert page.texts(".phrases q") == ["电池不耐用"]
    page.find(".top .figure").click()
    assert page.texts("blockquote") == ["… 屏幕很清晰，但是电池不耐用。 …"]
    assert page.texts("blockquote mark") == ["电池", "不耐用"]
    page.find("#quotes-list button").click()
    assert page.texts("blockquote") == [text]


def test_users_text_stays_text(page):
    markup = "</script><img src=x onerror=\"document.title='x'\"><!--{{ 7*7 }}'"
    text = f"{markup} Weak zip&hellip;<br />\ud83d"
    result = themed(text, (markup[:20], "Weak", "negative", markup), **{markup: markup})
    page.open([result], by=markup)
    page.find(".top .figure").click()
    assert page.texts("blockquote") == [f"{markup} Weak zip… ?"]
    assert page.texts(".top h3") == page.texts(".groups thead th")[1:] == [markup]
    assert page.texts("img") == []


def test_columns_that_were_not_asked_for_stay_out(page):
    page.open(worked_example())
    assert not re.search(r"example.com|order-\d|South", page.path.read_text(encoding="utf-8"))


def test_the_keyboard_reaches_quotes_and_moves_through_a_table(page):
    page.open(worked_example())
    figure = page.press(Keys.TAB * 6)
    assert figure.text == "14 reviews"
    page.press(Keys.ENTER)
    assert page.find("#quotes").is_displayed()
    assert page.press(Keys.ESCAPE) == figure

    page.find(".periods .figure").send_keys(Keys.DOWN, Keys.DOWN)
    selection = json.loads(page.press(Keys.RIGHT).get_attribute("data-quotes"))
    assert (selection["theme"], selection["groups"]) == ("Delivery", [4, 4])


def test_themes_sort_by_any_column(page):
    page.open(worked_example())
    page.find(".themes th:nth-child(3) button").click()
    assert page.texts(".themes tbody bdi") == ["Delivery", "Noise", "Pizza"]


def test_lesser_themes_of_a_trend_show_on_request(page):
    opinions = [(None, "Bad", "negative", f"Theme {n}") for n in range(9)]
    page.open([themed("Bad.", *opinions, date=day) for day in ("2026-01-05", "2026-02-05")])
    assert len(page.texts(".periods .negative tr:not([hidden]) bdi")) == 6
    page.find(".more-themes").click()
    assert len(page.texts(".periods .negative tr:not([hidden]) bdi")) == 9


def test_the_page_fits_a_phone_and_a_sheet_of_paper(page):
    overflow = "return [...document.querySelectorAll(arguments[0])].some("
    overflow += "(e) => e.scrollWidth > e.clientWidth)"
    page.open(worked_example(), width=360, by=["branch", "email"])
    assert not page.browser.execute_script(overflow, "html")
    page.open(worked_example(), width=700, by=["branch", "email"])
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    clipped = page.browser.execute_script(overflow, "html, .scroll")
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert not clipped


@pytest.mark.parametrize(
    ("results", "headline", "sections"),
    [
        ([], "No opinions were found.", []),
        ([Result("", status="empty", meta={"rating": 3})], "No opinions were found.", []),
        ([themed(*GREAT)], "No complaints were found.", ["themes"]),
        ([themed(*LATE, rating=1, date="2026-01-05")], "The most complaints", ["themes"]),
        ([themed("Big box.", ("box", "Big", None, "Box"))], "The opinions have no", ["themes"]),
    ],
)
def test_sections_with_nothing_to_show_are_left_out(page, results, headline, sections):
    page.open(results)
    assert page.texts(".headline")[0].startswith(headline)
    found = [s.get_attribute("id") for s in page.browser.find_elements("tag name", "section")]
    assert found == ["overview", *sections, "rows"]
    assert not re.search(r"\b(nan|None|undefined)\b", page.find("body").text)

from pathlib import Path

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from tests.report.browser import open_chromium


@pytest.fixture(scope="module")
def browser():
    with open_chromium() as browser:
        yield browser


def element(browser, selector):
    return browser.find_element("css selector", selector)


def shown(browser, selector):
    WebDriverWait(browser, 60, 0.05).until(lambda _: element(browser, selector).is_displayed())
    return element(browser, selector)


def test_pasted_text_shows_its_opinions_once_the_key_is_given(browser, guarded):
    browser.get(str(guarded.base_url))
    element(browser, "#paste button").click()
    shown(browser, "#key").send_keys("sesame")
    element(browser, "#paste button").click()
    assert "service dreadful negative" in shown(browser, "#opinions").text


def test_an_uploaded_file_opens_as_a_report(browser, client):
    browser.get(str(client.base_url))
    element(browser, "#file").send_keys(str(Path(__file__).parents[2] / "examples" / "reviews.csv"))
    element(browser, "#upload button").click()
    shown(browser, "#open").click()
    WebDriverWait(browser, 10).until(lambda _: len(browser.window_handles) == 2)
    browser.switch_to.window(browser.window_handles[1])
    WebDriverWait(browser, 10).until(lambda _: "complain" in element(browser, "body").text.lower())
    assert browser.current_url.startswith("blob:")

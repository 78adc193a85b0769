"""Headless Chromium, for the tests, the benchmark and the screenshot."""

import os
from shutil import which

from selenium import webdriver

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--window-size=1200,900",
)


def find_chromium():
    """The paths of the browser and its driver, or None unless both are on PATH."""
    browser = which("chromium") or which("chromium-browser") or which("google-chrome")
    driver = which("chromedriver")
    return (browser, driver) if browser and driver else None


def open_chromium():
    browser, driver = find_chromium()
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in _FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as root it starts no other way
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))

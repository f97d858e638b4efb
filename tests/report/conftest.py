"""A headless Chromium. Where there is none, these tests are skipped, unless CI is set."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.ui import WebDriverWait


class Page:
    def __init__(self, browser, directory):
        self.browser = browser
        browser.get((directory / "report.html").as_uri())
        self.wait_until(lambda: self.all("body.ready"))

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait_until(self, condition):
        WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def point_at(self, element, right=0, down=0):
        """Returns what the page says of the place so many pixels from the element's centre."""
        self.browser.execute_script("arguments[0].scrollIntoView({ block: 'center' })", element)
        webdriver.ActionChains(self.browser, 0).move_to_element_with_offset(
            element, right, down
        ).perform()
        return self["#pointer"].text

    def picture(self, plane):
        return self.browser.execute_script(
            "return arguments[0].toDataURL()", self[f"#{plane} canvas"]
        )

    def colour_at(self, plane, across, up):
        """Red, green and blue at these shares of the picture."""
        script = """const [canvas, across, up] = arguments;
            const [x, y] = [across * canvas.width, (1 - up) * canvas.height];
            return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)];"""
        return self.browser.execute_script(script, self[f"#{plane} canvas"], across, up)


@pytest.fixture(scope="session")
def browser():
    driver = shutil.which("chromedriver")
    if driver is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromedriver")
    options = webdriver.ChromeOptions()
    # Its sandbox does not start as root, and a container has little shared memory.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1400,1100"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as chromium:
        yield chromium


@pytest.fixture
def open_report(browser):
    """Whatever a test does, the console must stay empty, and the page must load nothing."""
    yield lambda directory: Page(browser, directory)
    errors = [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    assert errors == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert not browser.execute_script(
        "return /NaN|undefined/.test(document.querySelector('main').innerHTML)"
    )

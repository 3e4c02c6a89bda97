"""One Chromium for all the tests of pages."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.experiments.viewer.browser.pages import DESKTOP

HURRY = """
const [later, often] = [setTimeout, setInterval];
window.setTimeout = (action, delay) => later(action, window.isPatient ? delay : 0);
window.setInterval = (action, delay) => often(() => window.isAsleep || action(), delay / 4);
"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        known = "chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path
        if not (chromium := next(filter(None, map(shutil.which, known)), None)):
            pytest.skip("no Chromium: put one on the PATH, or run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that must end with no error, no markup from a name, and nothing fetched elsewhere."""
    # Painting without a GPU takes most of the time, and fewer pixels leave the layout as it is.
    context = browser.new_context(
        viewport=DESKTOP, device_scale_factor=0.25, reduced_motion="reduce"
    )
    problems = []
    context.add_init_script(HURRY)
    # A request that fails, or is refused, is the page's to explain.
    context.on("console", lambda m: "Failed to load" in m.text or problems.append(m.text))
    context.on("weberror", lambda error: problems.append(error.error))
    ours = re.compile(r"http://127\.0\.0\.1:|file:|data:")
    context.on("request", lambda request: ours.match(request.url) or problems.append(request.url))
    page = context.new_page()
    yield page
    assert page.locator("img").count() == 0
    context.close()
    assert problems == []

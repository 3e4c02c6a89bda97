"""What the tests ask of a page."""

import re

MARKUP = "</script><img src=x onerror=alert(1)>"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}

_IN_VIEW = """(element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const points = [[left + 3, (top + bottom) / 2], [right - 3, (top + bottom) / 2],
                  [(left + right) / 2, top + 3], [(left + right) / 2, bottom - 3]];
  return points.every((point) => element.contains(document.elementFromPoint(...point)));
}"""

_CONTRASTS = """(elements, ink) => elements.map((element) => {
  const colors = (text) => [...text.matchAll(/rgb\\((.*?)\\)/g)].map((m) => m[1].split(","));
  const linear = (c) => (c <= 10 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(+r) + 0.7152 * linear(+g) + 0.0722 * linear(+b);
  let grounds = [];
  for (let at = element; !grounds.length; at = at.parentElement) {
    const style = getComputedStyle(at);
    grounds = colors(style.backgroundImage + style.backgroundColor);
  }
  const text = luminance(colors(getComputedStyle(element)[ink])[0]) + 0.05;
  const ratios = grounds.map((ground) => text / (luminance(ground) + 0.05));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
})"""


def awaits_me(page):
    """Wait until the person has something to do; say whether that is more than to play again."""
    bar = page.locator("#bar[aria-busy=false]")  # A busy one still shows the turn before.
    bar.get_by_text(re.compile("Your turn|Next round|Play again")).wait_for()
    return not page.get_by_text("Play again").count()


def press_move(page, keys):
    with page.expect_response("**/move") as response:
        page.keyboard.type(keys)
    return response.value


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def in_view(locator):
    """Whether there are such elements, all on the screen and with nothing over their edges."""
    seen = locator.evaluate_all(f"(elements) => elements.map({_IN_VIEW})")
    return len(seen) > 0 and all(seen)


def can_scroll_to(locator):
    """Whether there are such elements, and each is `in_view` once it is scrolled to."""
    check = f"(element) => (element.scrollIntoView({{block: 'nearest'}}), ({_IN_VIEW})(element))"
    seen = locator.evaluate_all(f"(elements) => elements.map({check})")
    return len(seen) > 0 and all(seen)


def resize(page, width, height):
    """Wait for a frame too, before which the page has not heard of its new size."""
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def least_contrast(locator, ink="color"):
    """By WCAG, between the text and any opaque colour of the nearest background that has one."""
    return min(locator.evaluate_all(_CONTRASTS, ink))

"""The pages of `conventions` and `crossplay`."""

import shutil

import pytest
from playwright.sync_api import expect

import hanalab
from agents import pretrained
from experiments.reports import pages
from tests.experiments.viewer.browser.pages import fits, in_view, least_contrast

NAME = "a_rather_long_name_of_a_run_that_has_no_place_to_break"

# The words that lie on more than one line.
BROKEN_WORDS = """(cells) => cells.flatMap((cell) => {
  const [texts, broken] = [document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), []];
  for (let text; (text = texts.nextNode()); ) {
    for (const { 0: word, index } of text.data.matchAll(/[a-z]+/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (range.getClientRects().length > 1) broken.push(word);
    }
  }
  return broken;
})"""


@pytest.mark.parametrize("command", [hanalab.conventions, hanalab.crossplay])
def test_labels_and_numbers_are_in_view_together_on_a_phone(page, tmp_path, command):
    run = shutil.copytree(pretrained.folder_of("pretrained/hanabi-2p"), tmp_path / NAME)
    page.set_viewport_size({"width": 390, "height": 1600})
    page.set_content(command([run, "piers", "iggi", "hgroup"], games=4).to_html())
    assert fits(page)
    table = page.locator(".scroll").first
    row = table.locator("tbody tr").first
    assert in_view(row.locator("th, td:first-of-type"))
    assert in_view(table.locator(".more"))
    assert page.locator("th").evaluate_all(BROKEN_WORDS) == []
    table.evaluate("(table) => table.scrollTo(9999, 0)")
    assert in_view(row.locator("th, td:last-of-type"))
    assert not in_view(table.locator(".more"))


def test_the_conventions_page_counts_cards_as_the_table_does(page):
    page.set_content(hanalab.conventions("iggi", games=20).to_html())
    expect(page.locator(".dense tbody th").first).to_have_text("discard card 1")
    assert "slot" not in page.locator("main").inner_html().lower()


def test_every_heat_has_enough_contrast(page):
    heat = pages._TEMPLATES.get_template("charts.html").module.heat
    cells = "".join(heat(level / 200, "", caller=lambda: "1") for level in range(201))
    page.set_content(hanalab.crossplay(["iggi"], games=2).to_html())
    page.locator(".heat tbody tr").first.evaluate("(row, cells) => row.innerHTML = cells", cells)
    assert least_contrast(page.locator(".heat td")) >= 4.5

"""From the start screen, through a game, to its review."""

import re

import pytest
from playwright.sync_api import expect

from tests.experiments.viewer.browser.pages import DESKTOP, PHONE, awaits_me, fits, press_move


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_whole_visit(page, sit, serve, screen):
    page.set_viewport_size(screen)
    page.goto(serve(sit("hgroup", names=["Ann", "hgroup"]), is_chosen=False))
    expect(page.get_by_label(re.compile("^hgroup.*human players"))).to_be_checked()
    page.get_by_label("Players", exact=False).first.select_option("3")
    expect(page.get_by_text("pretrained/hanabi-3p", exact=True)).to_be_visible()
    page.get_by_text("Rule options").click()
    for option, value in ("Colours", "2"), ("Cards in a hand", "3"), ("Lives", "1"):
        with page.expect_response("**/offer"):
            page.get_by_label(option).fill(value)
            page.keyboard.press("Tab")
    expect(page.get_by_text("pretrained/")).to_have_count(0)
    page.get_by_label(re.compile("^iggi")).check()
    assert fits(page)
    page.get_by_text("Start the game").click()

    awaits_me(page)
    session = serve.lobby.session
    assert (session.names, session.game.config.deck_size) == (["Ann", "iggi 1", "iggi 2"], 20)
    page.get_by_role("button", name="Rules").click()
    expect(page.get_by_role("dialog")).to_contain_text("a life (the team has 1)")
    expect(page.locator("#habits")).to_contain_text(re.compile(r"How to read iggi.*\(\d+%\)"))
    page.keyboard.press("Escape")
    for _ in range(2):
        suggested, turn = session.suggest()["option"]["action"], len(session.story.record.actions)
        page.get_by_text("Suggest a move").click()
        page.locator(".suggestion .move").click()
        expect(page.locator("#log li")).to_have_count(turn + 3)
        assert session.story.record.actions[turn] == suggested
    while awaits_me(page):
        press_move(page, "3p")
    turns = len(session.story.record.actions)

    with page.context.expect_page() as opened:
        page.get_by_text("Review the game").click()
    review = opened.value
    expect(review.locator("#costliest")).to_contain_text("in points, if everyone plays on as iggi")
    assert len(review.locator("polyline").get_attribute("points").split()) == turns
    expect(review.locator("#costliest li").first).to_contain_text(re.compile(r"Turn \d+ Ann"))
    review.locator(".plot .mark").get_by_text("1").click()
    expect(review.locator("#judged")).to_contain_text(re.compile("Ann: Play card.3.*A mistake"))
    expect(review.locator("#judged .beliefs")).to_have_count(6)
    assert fits(review)
    review.get_by_text("Tables").click()
    expect(review.locator("#saved li")).to_contain_text("Hanabi: 0 of 10")
    review.get_by_role("link", name="Replay").click()
    expect(review.locator("output")).to_have_text(f"0 / {turns}")

"""The start screen keeps the person's choices, and shows them."""

import re
import shutil

from playwright.sync_api import expect

from agents import pretrained
from experiments.viewer.lobby import SAVED_SHOWN
from tests.experiments.viewer.browser.pages import PHONE, awaits_me, in_view


def partner(page, name):
    return page.locator(f'[name=partner][value="{name}"]')


def open_rules(page, address):
    page.goto(f"{address}/start")
    page.get_by_text("Rule options").click()


def test_a_reply_leaves_the_field_in_hand_alone_and_an_error_names_it(page, sit, serve):
    open_rules(page, serve(sit("piers")))
    page.get_by_label("Hint tokens").fill("6")
    with page.expect_response("**/offer"):
        page.keyboard.press("Tab")
    expect(page.locator("#changed")).to_have_text("Hint tokens: 6")
    page.keyboard.type("2")
    expect(page.locator("#changed")).to_have_text("Hint tokens: 6 · Lives: 2")
    page.keyboard.type("00")
    expect(page.locator("#problem")).to_contain_text("Lives: should be less than or equal to 32")
    page.get_by_label("Lives").fill("")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Lives")).to_have_value("3")
    page.get_by_label("Lives").fill("2")
    page.keyboard.press("Enter")
    awaits_me(page)
    config = serve.lobby.session.game.config
    assert (config.max_information_tokens, config.max_life_tokens) == (6, 2)


def test_only_partners_that_play_are_on_offer(page, sit, serve):
    open_rules(page, serve(sit("piers")))
    partner(page, "hat").check()
    page.get_by_label("Extra suit").select_option("rainbow")
    expect(partner(page, "hat")).to_have_count(0)
    expect(page.locator("#absent")).to_have_text("hat does not play under these rules.")
    page.get_by_label("What players see").select_option("minimal")
    expect(partner(page, "hgroup")).to_have_count(0)
    expect(partner(page, "piers")).to_be_checked()
    page.get_by_text("Start the game").click()
    awaits_me(page)
    assert serve.lobby.session.names[1] == "piers"


def test_changed_rules_are_in_view_and_defaults_return(page, sit, serve):
    default = partner(page, pretrained.partner_for(sit("piers").game))
    page.set_viewport_size(PHONE)
    page.goto(serve(sit("hgroup", names=["Ann", "hgroup"], extra_suit="rainbow")) + "/start")
    expect(page.locator("#changed")).to_have_text("Extra suit: rainbow")
    assert in_view(page.locator("#changed"))
    page.get_by_text("Usual rules").click()
    expect(default).to_be_checked()
    expect(page.get_by_label("Extra suit")).to_have_value("none")

    players, hand_size = page.locator("#rule-players"), page.get_by_label("Cards in a hand")
    players.select_option("6")
    expect(partner(page, "hgroup")).to_be_checked()
    hand_size.fill("4")
    expect(page.locator("#changed")).to_have_text("Cards in a hand: 4")
    hand_size.fill("3")
    expect(page.locator("#changed")).to_be_empty()
    hand_size.blur()
    players.select_option("2")
    expect(default).to_be_checked()
    expect(hand_size).to_have_value("5")


def test_a_new_deal_is_listed_after_a_restart(page, sit, serve):
    page.goto(serve(sit("piers", names=["Ann", "piers"])))
    awaits_me(page)
    with page.expect_response("**/new"):
        page.get_by_text("New game").click()
    deck = serve.lobby.session.story.record.deck
    page.goto("about:blank")
    for _ in range(2):  # The deals of these tables, which nobody has chosen, are not listed.
        serve.stop()
        serve(sit("iggi", names=["Ann", "iggi"]), is_chosen=False)
    page.goto(serve.address)
    expect(page.locator("#saved li b")).to_have_text(["Hanabi: just dealt"])
    page.get_by_text("Resume").click()
    awaits_me(page)
    assert serve.lobby.session.story.record.deck == deck


def test_older_games_are_listed_once_and_a_refusal_is_beside_its_button(page, sit, serve, play_on):
    file = play_on(sit("piers", names=["Ben", "piers"]), 2).saves.path
    for number in range(SAVED_SHOWN + 1):
        shutil.copy(file, file.with_name(f"2030-01-01-000000-{number:08}.json"))
    play_on(sit("greedy", "hanamikoji", names=["Ann", "greedy"]), 3).close()
    page.goto(serve(sit("piers", names=["Ann", "piers"]), is_chosen=False))
    games = page.locator("#saved li")
    expect(games).to_have_count(SAVED_SHOWN)
    page.get_by_text("Older games").evaluate("(button) => (button.click(), button.click())")
    expect(page.get_by_text("Older games")).to_be_hidden()
    games.last.get_by_text("Resume").click()
    expect(games.last.get_by_role("alert")).to_have_text("That game was not played by Ann")
    assert in_view(games.last.locator("button, [role=alert]"))
    assert games.count() == SAVED_SHOWN + 3

    page.get_by_label(re.compile("^Hanamikoji")).check()
    expect(page.get_by_label(re.compile("^pretrained/hanamikoji-v2"))).to_be_checked()
    games.filter(has_text="Hanamikoji: unfinished").get_by_text("Resume").click()
    expect(page.locator(".portrait")).to_have_count(7)
    expect(page.locator("#log li").nth(2)).to_be_visible()

"""The page of a recorded game."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

import hanalab
from experiments.viewer import replay_page
from hanabi_env import v0_beliefs
from hanabi_env.config import HanabiConfig
from tests.experiments.viewer.browser.pages import MARKUP, PHONE, fits
from tests.hanabi_env.records.test_sources import LINK


@pytest.mark.parametrize(
    ("game", "agent", "hidden"), [("hanabi", "piers", 5), ("hanamikoji", "greedy", 7)]
)
def test_stepping_through_a_replay(page, sit, play_on, tmp_path, game, agent, hidden):
    session = play_on(sit(agent, game, seed=2, names=[MARKUP, "Ben"]))
    replay_page(session.story.record, agent).save(tmp_path / "replay.html")
    page.goto((tmp_path / "replay.html").as_uri())
    last, counter = len(session.story.record.actions), page.locator("output")

    expect(page.locator(".hand .back")).to_have_count(0)
    expect(page.locator("#advice .made")).to_have_count(1)
    both = page.locator(".beliefs").count()
    page.get_by_label("View").select_option(index=2)
    expect(page.locator(".hand .back")).to_have_count(hidden)
    expect(page.locator(".beliefs")).to_have_count(both // 2)
    expect(page.locator("#advice")).to_contain_text(f"Hidden while {MARKUP} is to move")
    page.get_by_label("View").press("ArrowLeft")
    page.get_by_label("View").press("ArrowRight")
    expect(counter).to_have_text(f"1 / {last}")
    expect(page.get_by_label("View")).to_have_value("As Ben sees it")
    page.get_by_label("Beliefs").uncheck()
    expect(page.locator(".beliefs")).to_have_count(0)
    page.get_by_label("Beliefs").check()

    page.keyboard.press("End")
    expect(counter).to_have_text(f"{last} / {last}")
    expect(page.locator(".verdict")).to_be_visible()
    page.set_viewport_size(PHONE)
    page.get_by_label("Position", exact=True).fill("5")
    page.get_by_label("Previous move").click()
    expect(counter).to_have_text(f"4 / {last}")
    assert fits(page)
    page.locator("#log button").last.click()
    expect(counter).to_have_text(f"1 / {last}")
    page.get_by_label("Play", exact=True).click()
    expect(page.locator("#log li").nth(2)).to_be_visible()


def test_a_notebook_shows_the_replay_with_the_holders_beliefs(page, sit, play_on):
    story = play_on(sit("piers", names=[MARKUP, '"Ben"']), 8).story
    page.set_content(replay_page(story.record)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.get_by_label("Last position").click()
    expect(frame.locator("output")).to_have_text("8 / 8")
    cells = frame.locator(".seat").last.locator(".beliefs i")
    titles = cells.evaluate_all("cells => cells.map((cell) => cell.title)")
    shown = [int(re.search(r"(\d+)%", title)[1]) / 100 for title in titles]
    assert shown == pytest.approx(v0_beliefs(story.games, 0, private=True).ravel(), abs=0.006)


def test_a_replay_opens_at_a_given_turn(page, sit, play_on, tmp_path):
    record = play_on(sit("random", "hanamikoji", seed=2), 20).story.record
    replay_page(record, turn=13).save(tmp_path / "replay.html")
    for address, turn in ("", 13), ("#turn=12", 12), ("#turn=999", 20):
        page.goto((tmp_path / "replay.html").as_uri() + address)
        expect(page.locator("output")).to_have_text(f"{turn} / 20")
    expect(page.locator(".verdict")).to_contain_text("Unfinished Charm")


def test_a_new_address_is_followed_even_if_the_page_rewrites_it(page, sit, play_on, tmp_path):
    replay_page(play_on(sit("random", "hanamikoji"), 8).story.record).save(tmp_path / "replay.html")
    page.goto((tmp_path / "replay.html").as_uri())
    page.evaluate("location.hash = '#turn=5'; history.replaceState(null, '', '#turn=0')")
    expect(page.locator("output")).to_have_text("5 / 8")


def test_a_game_that_the_site_stopped_has_its_colours_and_its_score(page, tmp_path):
    cards = sorted(HanabiConfig().deck, key=lambda card: (card % 5, -card))  # Purple 1s on top.
    moves = (0, 0, 0), (2, 0, 3), (0, 3, 0), (2, 0, 4), (4, 1, 3)
    game = {
        "players": ["Ann", "Ben"],
        "deck": [{"suitIndex": card // 5, "rank": card % 5 + 1} for card in cards],
        "actions": [dict(zip(("type", "target", "value"), move, strict=True)) for move in moves],
    }
    (file := tmp_path / "game.json").write_text(json.dumps(game))
    [entry] = hanalab.replay(str(file), html=str(tmp_path / "page.html"), turn=4)
    assert (entry["stopped"], entry["finished"], entry["score"]) == (True, False, 2)
    page.goto((tmp_path / "page.html").as_uri())
    expect(page.locator("#log .chip")).to_have_text(["purple", "blue 1", "blue", "purple 1"])
    expect(page.locator(".verdict")).to_contain_text(re.compile("2 of 25.*time ran out.*it 0"))
    assert hanalab.review(file, "piers", budget=1000)[1]["move"] == "hint blue to player +1"


def test_a_game_that_the_site_ended_early_has_a_final_result(page, shared_data, tmp_path):
    folder = shared_data / "extra" / "hanab_live"
    with (folder / "scores.csv").open() as file:
        early = [row for row in csv.DictReader(file) if row["ended"] == "early_end"]
    assert len(early) == 4
    for row in early:
        html = tmp_path / f"{row['file']}.html"
        [entry] = hanalab.replay(folder / row["file"], html=html)
        assert (entry["decided"], entry["finished"]) == (True, False)
        page.goto(html.as_uri() + "#turn=999")
        expect(page.locator(".verdict")).to_contain_text(f"{row['site_score']} of 25 No more cards")
        expect(page.locator(".to-move")).to_have_count(0)


def test_a_share_link_opens_at_the_sites_turn(page, tmp_path):
    for turn, shown in (None, "2 / 3"), (0, "0 / 3"):
        hanalab.replay(LINK + "#3", html=(html := tmp_path / f"{turn}.html"), turn=turn)
        page.goto(html.as_uri())
        expect(page.locator("output")).to_have_text(shown)


def test_the_view_outlasts_a_review_and_a_reload(page, sit, serve, play_on):
    session = play_on(sit("piers", seat=1, names=["Ben", "Ann"], colors=1, hand_size=2))
    page.goto(f"{serve(session)}/replay")
    expect(page.locator(".home .nameplate")).to_have_text("Ann")
    page.get_by_label("View").select_option("As Ben sees it")
    page.get_by_label("Beliefs").uncheck()
    page.get_by_label("Next move").click()
    for go in page.get_by_role("link", name="Review").click, page.go_back, page.reload:
        with page.expect_navigation():
            go()
        expect(page.locator("output")).to_contain_text("1 /")
        expect(page.get_by_label("View")).to_have_value("As Ben sees it")
        expect(page.locator(".home .back")).to_have_count(2)
        expect(page.get_by_label("Beliefs")).not_to_be_checked()


def test_a_fresh_search_is_called_one_and_has_no_percentages(page, sit, play_on, tmp_path):
    agent = "ismcts,simulations=500"
    record = play_on(sit(agent, "hanamikoji", seat=1, names=[agent, "Ann"]), 1).story.record
    replay_page(record, agent).save(tmp_path / "replay.html")
    page.goto((tmp_path / "replay.html").as_uri())
    expect(page.locator("#advice")).to_contain_text(re.compile("a fresh search.*this time"))
    expect(page.locator("#advice")).not_to_contain_text("%")
    expect(page.locator(".near .name")).to_have_text("Ann")

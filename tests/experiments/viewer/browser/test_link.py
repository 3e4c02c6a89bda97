"""The page keeps in step with the server, whatever happens to either."""

import threading

from playwright.sync_api import expect

from tests.experiments.viewer.browser.pages import awaits_me, press_move

PLAY_CARD = 4  # Plus the card's number, its action id.


def test_a_new_deal_outlasts_a_restart(page, sit, serve, play_on):
    page.goto(serve(play_on(sit("piers"), 2)))
    awaits_me(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("New game").click()
    expect(page.locator("#log li")).to_have_count(0)
    deck = serve.lobby.session.story.record.deck
    serve.stop()
    serve(session := sit("piers"))
    assert press_move(page, "1p").ok
    assert (session.story.record.deck, session.story.record.actions[0]) == (deck, PLAY_CARD + 1)


def test_a_second_tab_follows_the_game_and_says_if_it_came_too_late(page, sit, serve):
    session, second = sit("piers"), page.context.new_page()
    for tab in page, second:
        tab.goto(serve.address if tab is second else serve(session))
        awaits_me(tab)
    press_move(page, "1p")
    expect(second.locator("#log li")).to_have_count(2)
    assert press_move(second, "2p").ok
    for tab in page, second:
        expect(tab.locator("#log li")).to_have_count(4)

    second.evaluate("window.isAsleep = true")
    press_move(page, "1d" if session.state()["scenes"][0]["tokens"] < 8 else "1p")
    expect(page.locator("#log li")).to_have_count(6)
    press_move(second, "2p")
    expect(second.get_by_role("alert")).to_contain_text("made no move")
    expect(second.locator("#log li")).to_have_count(6)


def test_the_move_shown_is_the_move_made_after_a_restart(page, sit, serve):
    page.goto(serve(sit("piers"), "A bot plays."))
    expect(page.locator("#help")).to_contain_text("A bot plays.")
    awaits_me(page)
    page.evaluate("window.isAsleep = true")
    serve.stop()
    page.keyboard.type("1p")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.get_by_text("Try again: Play card 1")).to_be_visible()
    page.keyboard.type("2")
    serve(session := sit("piers"))
    page.get_by_text("Try again", exact=True).click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert session.story.record.actions == ()

    serve.stop()
    page.locator(".move").click()
    page.get_by_text("Try again: Play card 2").wait_for()
    serve(session := sit("piers"))
    page.evaluate("window.isAsleep = false")
    expect(page.get_by_role("alert")).to_have_text("Your move has not been made.")
    page.get_by_text("Try again: Play card 2").click()
    expect(page.locator("#log li")).to_have_count(2)
    assert session.story.record.actions[0] == PLAY_CARD + 2


def test_the_page_recovers_from_a_restart_during_the_partners_turn(page, sit, serve, play_on):
    page.route("**/advance", lambda route: route.abort())
    page.goto(serve(play_on(sit("piers"), 1)))
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    serve.stop()
    page.unroute("**/advance")
    serve(sit("piers"))
    expect(page.locator("#log li")).to_have_count(2)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_restart_at_the_start_screen_leads_back_to_the_game_in_hand(page, sit, serve, play_on):
    session = play_on(sit("piers", names=["Ann", "piers"]), 2)
    page.goto(serve(session))
    awaits_me(page)
    serve.stop()
    serve(sit("iggi", names=["Ann", "iggi"]), is_chosen=False)
    page.keyboard.type("1p")
    expect(page.locator("#log li")).to_have_count(4)
    assert serve.lobby.session.saves.path == session.saves.path


def test_a_new_game_can_be_had_while_an_agent_thinks(page, sit, serve, monkeypatch):
    session, go_on = sit("piers"), threading.Event()
    page.goto(serve(session))
    awaits_me(page)
    choose, first = session._choose, session.saves.path
    monkeypatch.setattr(session, "_choose", lambda: (session.mover and go_on.wait(30), choose())[1])
    with page.expect_request("**/advance"):
        page.keyboard.type("1p")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("New game").click()
    expect(page.locator("#bar")).to_have_text("Dealing")
    go_on.set()
    expect(page.locator("#log li")).to_have_count(0)
    assert session.saves.path != first


def test_a_replay_can_be_reloaded_after_a_new_game_and_a_restart(page, sit, serve, play_on):
    session = play_on(sit("piers", colors=1, hand_size=2))
    turns = len(session.story.record.actions)
    page.goto(serve(session))
    with page.context.expect_page() as opened:
        page.get_by_text("Watch the replay").click()
    replay = opened.value
    replay.get_by_label("Next move").click()
    replay.wait_for_url("**#turn=1")
    page.get_by_text("Play again").click()
    expect(page.locator("#log li")).to_have_count(0)
    replay.reload()
    expect(replay.locator("output")).to_have_text(f"1 / {turns}")
    serve(sit("iggi"))
    replay.reload()
    expect(replay.locator("output")).to_have_text(f"1 / {turns}")
    replay.goto(f"{serve.address}/replay")
    expect(replay.locator("main")).to_contain_text("waits for the game's end")

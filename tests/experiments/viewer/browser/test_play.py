"""The table, as a person uses it."""

import re

import pytest
from playwright.sync_api import expect

from experiments.viewer.games import read_any
from game_core.records.record import outcomes
from tests.experiments.viewer.browser.pages import (
    MARKUP,
    PHONE,
    awaits_me,
    fits,
    in_view,
    least_contrast,
    press_move,
)


def test_a_whole_game_of_hanabi_by_keyboard(page, sit, serve):
    session = sit("piers", names=["Ann", MARKUP], colors=2)
    page.emulate_media(reduced_motion="no-preference")
    page.goto(serve(session))
    turns = 0
    while awaits_me(page):
        if turns:
            expect(page.locator("#table :focus")).to_have_count(1)
        scene = session.state()["scenes"][-1]
        if turns == 1:
            keys = ["5", "p"]
        elif scene["tokens"] == 8:
            keys = ["ArrowUp", "ArrowUp", "ArrowRight", "Enter", "cr"[turns % 2]]
        else:
            keys = ["1", "d"]
        # The arrows go by where the cards are, so let them land.
        page.locator("#table .card").evaluate_all(
            "all => all.forEach((card) => card.getAnimations().forEach((a) => a.finish()))"
        )
        with page.expect_response("**/move"):
            for key in keys:
                page.keyboard.press(key)
        turns += 1
    [end] = outcomes(read_any(session.saves.path).records)
    assert (end["finished"], end["turns"] > 15) == (True, True)
    expect(page.locator(".verdict")).to_contain_text(f"{end['score']} of 10 The crowd")
    expect(page.locator("#log li")).to_have_count(end["turns"])
    expect(page.locator(".nameplate").first).to_have_text(MARKUP)

    expect(page.locator(".home .face")).to_have_count(page.locator(".home .card").count())


def test_a_whole_match_of_hanamikoji_on_a_phone(page, sit, serve):
    session = sit("greedy", "hanamikoji", seed=2, names=["Ann", MARKUP])
    page.set_viewport_size(PHONE)
    page.goto(serve(session))
    scorings = 0
    while awaits_me(page):
        assert fits(page)
        if page.get_by_text("Next round").count():
            scorings += 1
            expect(page.locator(".verdict")).to_contain_text("Markers move")
            page.get_by_text("Next round").click()
            continue
        option, made = session.state()["options"][-1], len(session.story.record.actions)
        names = [session.narrator.setup()["suits"][card] for card in option["cards"]]
        for name in [".*".join(names)] if option["kind"] == "take" else names:
            page.get_by_role("button", name=re.compile(name), pressed=False).first.click()
        with page.expect_response("**/move"):
            page.locator(".move").filter(has_text=re.compile(".*".join(names))).click()
        assert session.story.record.actions[made] == option["action"]
    [end] = outcomes(read_any(session.saves.path).records)
    assert (end["finished"], end["rounds"]) == (True, scorings + 1)
    assert scorings > 0
    winner = "You" if end["score"] > 0 else MARKUP
    expect(page.locator(".verdict strong")).to_have_text(f"{winner} won")


@pytest.mark.parametrize(("agent", "game"), [("piers", "hanabi"), ("greedy", "hanamikoji")])
def test_the_header_fits_a_phone_in_a_wide_font(page, sit, serve, agent, game):
    page.set_viewport_size(PHONE)
    page.goto(serve(sit(agent, game)))
    awaits_me(page)
    page.add_style_tag(content="header * { letter-spacing: 0.3em !important; }")
    assert fits(page)


def test_a_reload_keeps_the_game_and_the_choice_to_play_from_memory(page, sit, serve, play_on):
    session = play_on(sit("piers", players=5, extra_suit="black"), 10)
    page.set_viewport_size(PHONE)
    page.goto(serve(session))
    expect(page.locator("#log li")).to_have_count(10)
    assert fits(page)
    assert page.locator(".touched").count() > 0
    page.get_by_label("Hint marks").uncheck()
    from_memory = page.locator("#table").inner_html()
    page.reload()
    expect(page.locator("#log li")).to_have_count(5)
    assert page.locator("#table").inner_html() == from_memory
    assert page.locator(".touched, .marks i, .back .numeral, .told").count() == 0
    assert "hints allow" not in from_memory


def test_long_names_take_no_more_room_than_short_ones(page, sit, serve):
    page.set_viewport_size(PHONE)
    boxes = []
    for name in "bot", "search:pretrained/hanabi-5p":
        page.goto(serve(sit("piers", players=5, names=[f"{name} {seat}" for seat in range(5)])))
        awaits_me(page)
        boxes.append([seat.bounding_box() for seat in page.locator(".seat").all()])
    assert boxes[0] == boxes[1]
    assert len({box["y"] for box in boxes[0]}) == 3


@pytest.mark.parametrize("press", ["click", "Enter"])
@pytest.mark.parametrize("game", ["hanabi", "hanamikoji"])
def test_a_second_press_on_the_last_move_leaves_the_result(page, sit, serve, game, press):
    if game == "hanabi":
        session, onward = sit("piers", max_life_tokens=1, seed=3), "Play again"
    else:
        session, onward = sit("random", game, seat=1, seed=2), "Next round"
        while len(session.story.record.actions) < 11:  # The largest action first, the secret last.
            options = session.state()["options"]
            session.move(options[-1]["action"]) if options else session.advance()
    page.goto(serve(session))
    awaits_me(page)
    page.evaluate("window.isPatient = true")
    page.keyboard.type("1")
    page.locator(".move").first.press("Enter") if press == "Enter" else page.click(".move")
    box = page.get_by_text(onward).bounding_box()
    position = session.position
    if press == "Enter":
        page.keyboard.press("Enter")
    else:  # Wherever the button has come to lie.
        center = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(*center)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    expect(page.locator(".onward")).not_to_have_attribute("inert", "true")
    expect(page.locator(".verdict")).to_be_visible()
    assert session.position == position
    page.get_by_text(onward).click()
    expect(page.locator(".verdict")).to_have_count(0)


@pytest.mark.parametrize("height", [640, 740])
def test_five_players_on_a_phone_show_your_hand_and_your_hints(page, sit, serve, play_on, height):
    session = play_on(sit("hgroup", players=5, names=["Ann", *(f"hgroup {s}" for s in "1234")]), 5)
    while not any(event.get("target") == 0 for event in session.state()["log"][-4:-2]):
        play_on(session, 5)
    page.set_viewport_size(PHONE | {"height": height})
    page.goto(serve(session))
    awaits_me(page)
    expect(page.locator(".recent li")).to_have_count(4)
    expect(page.locator(".recent .mine").first).to_contain_text("to you")
    for part in ".home .card", ".home .marks", ".recent li", ".home .pointed":
        assert in_view(page.locator(part)), part
    heights = page.locator(".marks .symbol").evaluate_all("all => all.map((s) => s.clientHeight)")
    assert min(heights) >= 11


@pytest.mark.parametrize("players", [2, 5])
def test_cards_are_large_enough_to_read_at_any_width(page, sit, serve, players):
    page.goto(serve(sit("piers", players=players)))
    awaits_me(page)
    for width in 360, 700, 1200:
        page.set_viewport_size({"width": width, "height": 850})
        widths = page.locator(".hand .card").evaluate_all("all => all.map((c) => c.clientWidth)")
        assert min(widths) >= 30, width


def test_no_card_covers_a_tile_at_any_width(page, sit, serve):
    page.goto(serve(sit("greedy", "hanamikoji")))
    awaits_me(page)
    expect(page.locator(".near .hand .card")).to_have_count(7)
    for width in 860, 900, 990, 1100, 1200, 1280, 1500:
        page.set_viewport_size({"width": width, "height": 1000})
        assert in_view(page.locator(".near .tile, .near .hand .card")), width


def test_text_on_cards_has_enough_contrast(page, sit, serve, play_on):
    page.goto(serve(play_on(sit("piers", players=5, extra_suit="rainbow"), 30)))
    awaits_me(page)
    assert (
        len(set(page.locator(".face").evaluate_all("all => all.map((c) => c.style.cssText)"))) == 6
    )
    assert least_contrast(page.locator(".card .numeral"), "fill") >= 4.5
    assert least_contrast(page.locator(".chip, .discards b")) >= 4.5
    page.goto(serve(play_on(sit("greedy", "hanamikoji"), 6)))
    awaits_me(page)
    assert page.locator(".portrait").all_text_contents() == [
        "A2",
        "B2",
        "C2",
        "D3",
        "E3",
        "F4",
        "G5",
    ]
    assert least_contrast(page.locator(".corner"), "fill") >= 4.5
    assert least_contrast(page.locator(".chip")) >= 4.5


def test_a_game_without_a_table_is_played_through_its_text(page, sit, serve):
    session = sit("random", "matrix", names=["Ann", "Ben"])
    page.goto(serve(session))
    expect(page.locator("pre")).to_have_text(session.state()["scenes"][0]["text"])
    page.get_by_role("button", name="move 1").click()
    expect(page.locator(".verdict")).to_contain_text("Score")
    expect(page.locator("#log li")).to_have_text(["Ben moved", "You chose move 1"])
    page.goto(page.url + "replay")
    expect(page.locator("output")).to_have_text("0 / 2")


def test_the_score_is_that_of_the_rules_in_force(page, sit, serve, play_on):
    session = play_on(sit("piers", scoring="perfect", colors=2))
    played = session.story.games.states["fireworks"].sum()
    assert 0 < played < 10
    page.goto(serve(session))
    verdict = f"0 of 1 With {played} played, the show is not perfect. The crowd boos."
    expect(page.locator(".verdict")).to_have_text(verdict)
    page.get_by_text("Tables").click()
    expect(page.locator("#saved b")).to_have_text("Hanabi: 0 of 1")


def test_action_tiles_can_be_clicked_and_the_card_just_drawn_is_marked(page, sit, serve):
    session = sit("greedy", "hanamikoji", names=["Ann", "greedy"])
    page.goto(serve(session))
    cards, record = page.locator(".near .hand .card"), session.story.record
    page.get_by_role("button", name="trade-off:").click()
    expect(page.locator("#bar")).to_contain_text("Picked: 0 of 2")
    page.keyboard.type("123")
    expect(page.locator(".hand [aria-pressed=true]")).to_have_count(2)
    expect(page.locator(".move")).to_contain_text("Trade-off")
    page.keyboard.press("Escape")
    cards.first.click()
    with page.expect_response("**/move"):
        page.get_by_role("button", name="secret:").click()
    assert session.game.action_name(session.story.record.actions[0]).startswith("secret")

    awaits_me(page)
    if page.locator(".lot").count():
        press_move(page, "1t")
    # The deck has the card set aside, two hands of 6, and then the draws: this is the third.
    drawn = session.narrator.setup()["suits"][record.deck[15]]
    expect(cards.filter(has=page.locator(".drawn"))).to_have_text([f"{drawn}new"])
    expect(page.get_by_role("button", name="secret:")).to_have_count(0)

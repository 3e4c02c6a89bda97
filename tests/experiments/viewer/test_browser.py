"""Both pages, for both games, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from experiments.viewer import replay_page
from experiments.viewer.games import read_any
from game_core.records.record import outcomes
from hanabi_env import v0_beliefs

MARKUP = "</script><img src=x onerror=alert(1)>"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
NO_PAUSES = "const later = setTimeout; window.setTimeout = (action) => later(action);"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        known = "chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path
        if not (chromium := next(filter(None, map(shutil.which, known)), None)):
            pytest.skip("no Chromium: put one on the PATH, or run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def problems():
    return []


@pytest.fixture
def page(browser, problems):
    """A page that must end with no error, no markup from a name, and nothing fetched elsewhere."""
    # Painting without a GPU takes most of the time, and fewer pixels leave the layout as it is.
    context = browser.new_context(
        viewport=DESKTOP, device_scale_factor=0.25, reduced_motion="reduce"
    )
    context.add_init_script(NO_PAUSES)
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))
    ours = re.compile(r"http://127\.0\.0\.1:|file:|data:")
    context.on("request", lambda request: ours.match(request.url) or problems.append(request.url))
    page = context.new_page()
    yield page
    assert page.locator("img").count() == 0
    context.close()
    assert problems == []


def awaits_me(page):
    """Wait until the person has something to do; say whether that is more than to play again."""
    page.locator("#bar").get_by_text(re.compile("Your turn|Next round|Play again")).wait_for()
    return not page.get_by_text("Play again").count()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_whole_game_of_hanabi_by_keyboard(page, sit, serve):
    session = sit("piers", names=["Ann", MARKUP])
    page.goto(serve(session))
    turns = 0
    while awaits_me(page):
        scene = session.state()["scenes"][-1]
        if turns == 1:
            keys = ["5", "p"]
        elif scene["tokens"] == 8:
            keys = ["ArrowUp", "ArrowUp", "ArrowRight", "Enter", "cr"[turns % 2]]
        else:
            keys = ["1", "d"]
        for key in keys:
            page.keyboard.press(key)
        turns += 1
    [end] = outcomes(read_any(session.saves.path).records)
    assert (end["finished"], end["turns"] > 50) == (True, True)
    expect(page.locator(".verdict")).to_contain_text(f"{end['score']} of 25 The crowd")
    expect(page.locator("#log li")).to_have_count(end["turns"])
    expect(page.locator(".nameplate").first).to_have_text(MARKUP)

    with page.context.expect_page() as opened:
        page.get_by_text("Watch the replay").click()
    expect(opened.value.locator("output")).to_have_text(f"0 / {end['turns']}")
    page.get_by_text("Play again").click()
    expect(page.locator("#log li")).to_have_count(0)


def test_a_whole_match_of_hanamikoji_on_a_phone(page, sit, serve):
    session = sit("greedy", "hanamikoji", seed=2, names=["Ann", MARKUP])
    page.set_viewport_size(PHONE)
    page.emulate_media(reduced_motion="no-preference")
    page.goto(serve(session))
    scorings = 0
    while awaits_me(page):
        assert fits(page)
        if page.get_by_text("Next round").count():
            scorings += 1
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


def test_a_page_catches_up_after_a_lost_request(page, problems, sit, serve, play_on):
    session = sit("piers")
    page.goto(serve(session, "A bot plays."))
    expect(page.locator("#help")).to_contain_text("A bot plays.")
    awaits_me(page)
    page.route("**/move", lambda route: route.abort(), times=1)
    page.keyboard.type("1p")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    actions = play_on(session, 2).story.record.actions  # As if from another tab.
    page.get_by_text("Try again").click()
    expect(page.locator("#log li")).to_have_count(2)
    assert session.story.record.actions == actions
    assert ("ERR_FAILED" in problems.pop(0), "409" in problems.pop(0)) == (True, True)


@pytest.mark.parametrize(
    ("game", "agent", "hidden"), [("hanabi", "piers", 5), ("hanamikoji", "greedy", 7)]
)
def test_stepping_through_a_replay(page, sit, play_on, tmp_path, game, agent, hidden):
    session = play_on(sit(agent, game, seed=2, names=[MARKUP, "Ben"]))
    replay_page(session.story.record, agent).save(tmp_path / "replay.html")
    page.goto((tmp_path / "replay.html").as_uri())
    last, counter = len(session.story.moments) - 1, page.locator("output")

    expect(page.locator(".hand .back")).to_have_count(0)
    expect(page.locator("#advice .made")).to_have_count(1)
    both = page.locator(".beliefs").count()
    page.get_by_label("View").select_option(index=2)
    expect(page.locator(".hand .back")).to_have_count(hidden)
    expect(page.locator(".beliefs")).to_have_count(both // 2)
    expect(page.locator("#advice")).to_contain_text(f"Hidden while {MARKUP} is to move")
    page.get_by_label("Beliefs").uncheck()
    expect(page.locator(".beliefs")).to_have_count(0)
    page.get_by_label("Beliefs").check()

    for _ in range(last):
        page.keyboard.press("ArrowRight")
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

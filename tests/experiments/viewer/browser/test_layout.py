"""Whatever the window's size, nothing covers what a player needs."""

from playwright.sync_api import expect

from tests.experiments.viewer.browser.pages import awaits_me, can_scroll_to, fits, in_view, resize

SIZES = (360, 640), (390, 844), (844, 390), (1024, 768), (1280, 800), (1920, 950)

NEEDED = {
    "hanabi": ".home .card, .home .marks, .tokens, .deck, .fireworks, .discards",
    "hanamikoji": ".near :is(.card, .tile, .nameplate), .portrait, .deck, .lot",
}


def check_every_size(page, needed, game=None):
    for size in SIZES:
        resize(page, *size)
        assert fits(page), (game, size)
        assert in_view(page.locator(f"{needed}, #bar .button")), (game, size)
        assert can_scroll_to(page.locator(".partners .slot, .far :is(.card, .tile)")), (game, size)


def test_on_your_turn_all_that_you_need_is_in_view(page, sit, serve, play_on):
    # Late in a game of Hanabi, the discards take the most room. In Hanamikoji, the first hand does.
    hanabi = [play_on(sit("piers", players=n), 36 // n * n) for n in range(2, 7)]
    for session in *hanabi, sit("greedy", "hanamikoji"):
        page.evaluate("window.isAsleep = true")  # Or the last table's page would load itself anew.
        page.goto(serve(session))
        assert awaits_me(page)
        check_every_size(page, NEEDED[session.game.name], session.game)


def test_six_hints_leave_the_hinted_hand_in_view(page, sit, serve):
    page.goto(serve(sit("piers", players=5, extra_suit="rainbow")))
    resize(page, *SIZES[0])
    page.get_by_role("button", name=": rainbow").last.click()
    expect(page.locator(".move")).to_have_count(6)
    check_every_size(page, f".seat:has([aria-pressed=true]) .slot, {NEEDED['hanabi']}")


def test_a_competition_an_offer_and_a_scoring_leave_your_side_in_view(page, sit, serve, play_on):
    session = sit("random", "hanamikoji", seed=2)
    page.goto(serve(session))
    awaits_me(page)
    page.keyboard.type("1247")
    expect(page.locator(".move")).to_have_count(3)
    check_every_size(page, NEEDED["hanamikoji"])

    page.goto("about:blank")
    while not (session.mover == 0 and session.state()["scenes"][0]["offer"]):
        play_on(session, 1)
    page.goto(serve.address)
    page.locator(".lot").first.wait_for()
    check_every_size(page, NEEDED["hanamikoji"])

    page.goto("about:blank")
    play_on(session, 12 - len(session.story.record.actions))
    page.goto(serve.address)
    expect(page.locator(".onward:not([inert])")).to_have_text("Next round")
    check_every_size(page, NEEDED["hanamikoji"])


def test_a_review_shows_the_bottom_hand_and_the_move_that_was_tapped(page, sit, serve, play_on):
    session = play_on(sit("piers", max_life_tokens=1, seed=3), 4)
    while not session.done:
        session.move(5) if session.mover == 0 else session.advance()
    page.goto(f"{serve(session)}/games/{session.saves.path.stem}/review")
    page.locator("#costliest li").first.wait_for()
    for size in (1366, 650), *SIZES:
        resize(page, *size)
        assert in_view(page.locator(".home .slot, .tokens, .transport")), size
    resize(page, 390, 844)
    move = page.locator("#costliest button").first
    turn = move.locator("small").inner_text().split()[1]
    move.click()
    expect(page.locator("output")).to_contain_text(f"{turn} /")
    assert in_view(page.locator(".slot, .brief strong"))

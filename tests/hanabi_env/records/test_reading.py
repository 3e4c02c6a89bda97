import copy
import json

import pytest

from game_core import InputError
from hanabi_env import Hanabi
from hanabi_env.records import outcomes, read

# In the sorted deck, Ann holds cards 0 to 4 (red 1 1 1 2 2) and Ben 5 to 9 (red 3 3 4 4 5).
DECK = [(suit, rank) for suit in range(5) for rank in (1, 1, 1, 2, 2, 3, 3, 4, 4, 5)]
GAME = {
    "players": ["Ann", "Ben"],
    "deck": [{"suitIndex": suit, "rank": rank} for suit, rank in DECK],
    "actions": [
        {"type": 0, "target": 1},  # Ann plays a red 1 from slot 1, and draws a yellow 1.
        {"type": 2, "target": 0, "value": 1},
        {"type": 3, "target": 1, "value": 5},
        {"type": 1, "target": 7},  # From slot 2.
        {"type": 0, "target": 10},  # From slot 4.
        {"type": 4, "target": 1, "value": 4},
    ],
}
ACTIONS = 6, 11, 19, 2, 9

FORMAT_2 = GAME | {"deck": [{"suit": suit, "rank": rank} for suit, rank in DECK]}
FORMAT_1 = {
    "players": ["Ann", "Ben"],
    "variant": "No Variant",
    "deck": [{"suit": (3, 2, 1, 0, 4)[suit], "rank": rank} for suit, rank in DECK],
    "actions": [
        {"type": 1, "target": 1},
        {"type": 0, "target": 0, "clue": {"type": 1, "value": 2}},
        {"type": 0, "target": 1, "clue": {"type": 0, "value": 5}},
        {"type": 2, "target": 7},
        {"type": 1, "target": 10},
    ],
}
FORMAT_4 = {
    "playerNames": ["Ann", "Ben"],
    "deck": GAME["deck"],
    "options": {"variantName": "No Variant"},
    "actions": [
        {"type": "play", "order": 1},
        {"type": "clue", "target": 0, "clue": {"type": "color", "value": 1}},
        {"type": "clue", "target": 1, "clue": {"type": "rank", "value": 5}},
        {"type": "discard", "order": 7},
        {"type": "play", "order": 10},
        {"type": "gameOver", "endCondition": "timeout", "playerIndex": 1},
    ],
}
LINE = json.dumps(GAME)


@pytest.fixture
def load(tmp_path):
    def load(content, encoding="utf-8", **rules):
        path = tmp_path / "games.json"
        path.write_bytes(
            (content if isinstance(content, str) else json.dumps(content)).encode(encoding)
        )
        return read(path, **rules)

    return load


def with_moves(*moves, **entries):
    keys = "type", "target", "value"
    return GAME | {"actions": [dict(zip(keys, move, strict=False)) for move in moves]} | entries


@pytest.mark.parametrize("game", [FORMAT_1, FORMAT_2, GAME, FORMAT_4], ids="1234")
def test_every_format_gives_the_same_record(load, game):
    [record], refused = load(game)
    assert not refused
    assert (record.game, record.players) == (Hanabi.create(), ("Ann", "Ben"))
    assert record.deck == tuple(suit * 5 + rank - 1 for suit, rank in DECK)
    assert record.actions == ACTIONS
    [end] = outcomes([record])
    assert (end["fireworks"], end["strikes"], end["score"], end["finished"]) == (2, 0, 2, False)


def test_a_format_1_game_without_a_hint_is_not_taken_for_format_2(load):
    [record], _ = load(
        FORMAT_1 | {"actions": [{"type": 1, "target": 0}]}, discard_at_max_tokens=True
    )
    assert (record.deck[0], record.actions) == (0, (5,))


@pytest.mark.parametrize(
    "game",
    [
        with_moves((0, 5), (3, 1, 4), options={"startingPlayer": 1}),
        FORMAT_1
        | {"firstPlayer": 1, "actions": [{"type": 1, "target": 5}, FORMAT_1["actions"][2]]},
    ],
)
def test_another_seat_may_start(load, game):
    [record], _ = load(game)
    assert (record.first_seat, record.actions[0], len(record.actions)) == (1, 5, 2)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{LINE}\r\n\r\n{LINE}\r\n", [1, 3]),
        (f"\ufeff{LINE}\r{LINE}", [1, 2]),
        (f"[\n{LINE},\n{LINE}\n]\n", [2, 3]),
        (LINE + LINE, [1, 1]),
        ("// Our game\n" + json.dumps(GAME, indent=2), [2]),
        (LINE.replace("suitIndex", "SuitIndex").replace("actions", "ACTIONS"), [1]),
        (LINE.replace('"rank": 1', '"rank": 1.0'), [1]),
        (
            json.dumps(
                GAME | {"options": None, "seed": "p2v0s1", "notes": [["\u2028"]]},
                ensure_ascii=False,
            ),
            [1],
        ),
    ],
    ids=["crlf", "bom-cr", "array", "joined", "comment", "case", "floats", "extras"],
)
def test_files_as_people_save_them(load, text, lines):
    records, refused = load(text)
    assert not refused
    assert [(record.line, record.actions) for record in records] == [(n, ACTIONS) for n in lines]


def test_utf16(load):
    assert load(GAME, "utf-16").records[0].actions == ACTIONS


def test_bad_lines_are_reported_in_order_and_the_rest_are_read(load):
    illegal = json.dumps(with_moves((0, 7)))
    records, refused = load("\n".join([LINE[:90], illegal, LINE, "oops", "[" * 9999, LINE]))
    assert [record.line for record in records] == [3, 6]
    assert [refusal.line for refusal in refused] == [1, 2, 4, 5]


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ({"timed": True, "timeBase": 120, "timePerTurn": 20, "cardCycle": True}, {}),
        ({"deckPlays": True, "speedrun": True, "detrimentalCharacters": True}, {}),
        ({"variant": " no  variant", "fromTheFuture": False}, {}),
        ({"oneExtraCard": True}, {"hand_size": 6}),
        ({"oneLessCard": True}, {"hand_size": 4}),
        ({"emptyClues": True}, {"empty_hints": True}),
        ({"allOrNothing": True}, {"ending": "all_or_nothing"}),
        ({"variant": "6 Suits"}, {"extra_suit": "plain"}),
        ({"variant": "3 Suits"}, {"colors": 3}),
        ({"variant": "Rainbow (5 Suits)"}, {"colors": 4, "extra_suit": "rainbow"}),
        ({"variantName": "Rainbow (6 Suits)"}, {"extra_suit": "rainbow"}),
        ({"variant": "Black (5 Suits)"}, {"colors": 4, "extra_suit": "black"}),
        ({"variant": "Black (6 Suits)"}, {"extra_suit": "black"}),
    ],
)
def test_options_become_rules(load, options, rules):
    game = Hanabi.create(**rules)
    deck = [{"suitIndex": card // 5, "rank": card % 5 + 1} for card in game.cards.tolist()]
    [record], _ = load(with_moves((0, 0), options=options, deck=deck))
    assert record.game == game


def without(key):
    return {k: v for k, v in GAME.items() if k != key}


def with_first_card(**card):
    game = copy.deepcopy(GAME)
    game["deck"][0] |= card
    return game


STRIKEOUT = (0, 3), (0, 5), (0, 4)
REFUSALS = [
    (GAME | {"options": {"variant": "Pink (5 Suits)"}}, 'the variant "Pink (5 Suits)" is not'),
    (GAME | {"Variant": "Up or Down (5 Suits)"}, "Up or Down"),
    (GAME | {"variant": "6 Suits", "options": {"variant": "No Variant"}}, "two variants"),
    (GAME | {"options": {"variantID": 7}}, "has only a number, 7"),
    (GAME | {"options": {"empty_clues": True}}, 'the option "empty_clues" is unknown'),
    (GAME | {"options": {"emptyClues": "false"}}, '"emptyClues" must be true or false'),
    (GAME | {"options": {"detrimentalCharacters": True}, "characters": [{}]}, "handicaps"),
    (GAME | {"options": {"startingPlayer": 2}}, '"startingPlayer" must be a number from 0 to 1'),
    (GAME | {"options": {"variant": "6 Suits"}}, "its deck has 50 cards, not 60"),
    (GAME | {"hanalab": {"version": 3}}, "needs a newer hanalab"),
    (GAME | {"hanalab": {"version": 1, "rules": {"colours": 2}}}, "did you mean 'rules.colors'"),
    (GAME | {"players": ["Ann"]}, '"players" must be 2 to 6 names'),
    (GAME | {"actions": [[0, 1]]}, 'each entry of "actions" must be a JSON object'),
    (without("actions"), '"actions" is missing'),
    (without("deck") | {"seed": "p2v0s1"}, "only the site can deal from a seed"),
    (with_first_card(rank=5), "2 cards of suit 0 and rank 5, not 1"),
    (with_first_card(rank=0), 'card 0: "rank" must be a number from 1 to 5, not 0'),
    (with_first_card(rank=True), "not true"),
    (with_first_card(rank=1.5), "not 1.5"),
    (with_moves((0, 0), (9, 0)), 'move 2: "type" must be a number from 0 to 5'),
    (with_moves((2, 1)), 'move 1: "value" is missing'),
    (with_moves((0, 0), (0, 0)), "move 2 ('Ben' plays card 0): that card is not in their hand"),
    (with_moves((3, 0, 1)), "nobody may hint themselves"),
    (with_moves((2, 1, 5)), "these rules have no such hint"),
    (
        with_moves(*[(3, 1, 5), (3, 0, 1)] * 5),
        "move 9 ('Ann' hints rank 5 to 'Ben'): no hint token",
    ),
    (
        with_moves(*STRIKEOUT, *[(3, 0, 1)] * 200),
        "move 4 ('Ben' hints rank 1 to 'Ann'): the game is",
    ),
    (with_moves((4, 0, 4), (0, 0)), "move 1 stops the game, but more moves follow"),
    (LINE.replace("{", '{"Deck": [], ', 1), 'the key "deck" is given twice'),
    ('{\n"players": [,]}', "not valid JSON: Expecting value at line 2, column 13"),
    ("7", "a game must be a JSON object"),
    (" \n", "holds no game"),
]


@pytest.mark.parametrize(("game", "reason"), REFUSALS, ids=[reason for _, reason in REFUSALS])
def test_a_refusal_names_its_cause(load, game, reason):
    records, [refusal] = load(game)
    assert not records
    assert reason in refusal.reason


@pytest.mark.parametrize(
    ("game", "rule"),
    [
        (with_moves((1, 0)), "discard_at_max_tokens=true"),
        (with_moves((2, 1, 4)), "empty_hints=true"),
        (with_moves((0, 5)), "hand_size=6"),
    ],
)
def test_a_refusal_offers_the_rule_under_which_the_game_replays(load, game, rule):
    [refusal] = load(game).refused
    assert refusal.reason.endswith(f"; the game replays with --rule {rule}")
    assert len(load(game, **dict([rule.split("=")])).records) == 1


def test_no_rule_is_offered_that_mends_only_the_first_fault(load):
    [refusal] = load(with_moves((1, 0), (0, 40))).refused
    assert "--rule" not in refusal.reason


def test_mistakes_that_are_not_in_a_file_raise(load, tmp_path):
    with pytest.raises(InputError, match="holds no"):
        read(tmp_path)
    with pytest.raises(InputError, match="no file or folder"):
        read(tmp_path / "absent.json")
    with pytest.raises(InputError, match=r"rules\.empty_hints"):
        load(GAME, emptyhints=True)

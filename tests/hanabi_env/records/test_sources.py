"""What the site and others hand out besides plain JSON: links, arrays, stops and deck plays."""

import gzip
import json

import numpy as np
import pytest
import safetensors.numpy

from game_core.records import files
from game_core.records.record import Stop
from hanabi_env.records import outcomes, read, suit_names, to_arrays, write
from tests.hanabi_env.records.test_reading import ACTIONS, DECK, FORMAT_4, GAME, LINE, with_moves

# Ranks 1 1 1 2 2 3 3 4 4 5 in every suit by turns; a hint of rank 1, and plays of cards 5 and 1.
LINK = (
    "https://hanab.live/shared-replay-json/215afkpuafkpuafkpubg-lqvbglqvchmrwchmrwdi-"
    "nsxdinsxejoty,03lbaf-ab,0"
)


@pytest.fixture
def load(tmp_path):
    def load(content, name="games.json"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name)

    return load


def rewritten(record, folder):
    write(folder / "again.json", [record])
    assert read(folder / "again.json") == ([record], [])
    return json.loads((folder / "again.json").read_text())


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"/*\n  Ours, {{ not JSON\n*/\n{LINE}", [4]),
        (f"[ // Two\n{LINE}, /* and */\n{LINE}, // done\n] // really", [2, 3]),
        (LINE.replace('"deck"', '/* é */ "deck" // top first\n').replace("}]", "},]"), [1]),
        (LINE.replace('"Ann"', '"Ann /* // */"') + f" /**/ {LINE}", [1, 1]),
        (LINE.replace('"Ann"', r'"Ann \ud83d"') + f"\n{LINE}", [1, 2]),
    ],
    ids=["block", "array", "inside", "in a name", "half a character"],
)
def test_comments_stand_anywhere_but_in_text(load, text, lines):
    records, refused = load(text)
    assert [(record.line, record.actions) for record in records] == [(n, ACTIONS) for n in lines]
    assert not refused
    assert ("//" in records[0].players[0]) == ("Ann /*" in text)


@pytest.mark.parametrize(
    ("text", "games", "reason"),
    [
        ('// é\n{ /* é */\n"a": [,]}', 0, "Invalid value at line 3, column 7"),
        (LINE.replace("{", '{/**/ "deck": [], ', 1), 0, 'the key "deck" is given twice'),
        (f"/* open\n{LINE}", 1, "not valid JSON"),
        (f"[{LINE}, {LINE}", 2, "not valid JSON"),
        (f"{LINE}\n\0\0\0\n{LINE}", 2, "not valid JSON"),
        (gzip.compress(LINE.encode(), mtime=0), 0, "is a binary file"),
        (f"\n{LINE}".replace("Ann", "Zoë").encode("latin-1"), 0, "line 2; save the file as UTF-8"),
    ],
    ids=["position", "twice", "open", "cut off", "zeroed", "binary", "latin-1"],
)
def test_a_fault_in_the_text_is_named(load, text, games, reason):
    records, [refusal] = load(text)
    assert len(records) == games
    assert reason in refusal.reason


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.jsonl").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    [refusal] = read(tmp_path / "huge.jsonl").refused
    assert "larger than the limit" in refusal.reason


def test_a_share_link_is_read_from_a_file_or_as_it_is(load):
    [record], _ = read(LINK)
    assert (record.players, record.actions) == (("Alice", "Bob"), (15, 5, 6))
    assert record.deck == tuple(s * 5 + r - 1 for _, r in DECK[:10] for s in range(5))
    spellings = LINK + "#2", LINK.replace("shared-", "") + ",p2v0s1", LINK.replace(",", "%2C")
    assert load("\r\n".join(spellings), "links.txt") == ([record] * 3, [])


def test_a_share_link_points_to_a_turn_that_counts_from_one():
    bookmarks = {"": 0, "#0": 0, "#1": 0, "#3": 2, "%233": 2, ",p2v0s1#2": 1, "#99": 3, "#x": 0}
    assert {end: read(LINK + end).records[0].bookmark for end in bookmarks} == bookmarks


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("https://hanab.live/replay/123", "does not hold its game"),
        (LINK[:-3], "cut short"),
        (LINK[:-1] + "106", "has only a number, 106"),
        (LINK[:-1] + "1", "50 cards, not 60"),
    ],
)
def test_a_link_without_a_game_is_refused(link, reason):
    assert reason in read(link).refused[0].reason


@pytest.mark.parametrize(
    ("game", "stop"),
    [
        (GAME, Stop("player", 1)),
        (FORMAT_4, Stop("timeout", 1)),
        (with_moves((0, 1), (4, -1, 3)), Stop("timeout")),
        (with_moves((0, 1), (4, -1, 6)), Stop("idle")),
        (with_moves((0, 1), (5, -1, 10)), Stop("vote")),
        (with_moves((0, 1)), None),
    ],
)
def test_a_stop_is_told_from_a_log_cut_short_and_survives_writing(load, tmp_path, game, stop):
    [record], _ = load(game)
    assert (record.stop, outcomes([record])[0]["stopped"]) == (stop, stop is not None)
    assert (rewritten(record, tmp_path)["actions"][-1]["type"] > 3) == record.stopped


def deck_play(*later, last=0, **options):
    """Ann hints and Ben discards until one card is left in a deck of three suits; Ann plays it."""
    cards = DECK[:30]
    cards.append(cards.pop(last))
    moves = [m for card in range(5, 24) for m in ((3, 1, cards[card][1]), (1, card))]
    deck = [{"suitIndex": suit, "rank": rank} for suit, rank in cards]
    options = {"variant": "3 Suits", "deckPlays": True} | options
    return with_moves(*moves, (0, 29), *later, deck=deck, options=options)


@pytest.mark.parametrize(
    ("game", "end"),
    [
        (deck_play(), (1, 0, 39, False)),
        (deck_play(last=9), (0, 1, 39, False)),
        # Ann still has her oldest card, a red 1, and then the last round is over.
        (deck_play((3, 0, 1), (0, 0), last=9), (1, 1, 41, True)),
    ],
)
def test_a_deck_play_counts_but_nothing_learns_from_it(load, tmp_path, game, end):
    (record, other), _ = load([game, game | {"actions": game["actions"][:2]}])
    found = outcomes([other, record])[1]
    assert tuple(found[key] for key in ("fireworks", "strikes", "turns", "finished")) == end
    assert (record.turns, len(to_arrays([record]).action)) == (end[2], 38)
    assert len(rewritten(record, tmp_path)["actions"]) == end[2]


def test_a_deck_play_needs_its_option_and_starts_the_last_round(load):
    assert 'needs the option "deckPlays"' in load(deck_play(deckPlays=False)).refused[0].reason
    late = deck_play((3, 0, 1), (0, 0), (1, 24))
    assert "move 42" in load(late).refused[0].reason


@pytest.mark.parametrize(
    ("variant", "names"),
    [
        ("6 Suits", "red yellow green blue purple teal"),
        ("3 Suits", "red green blue"),
        ("Rainbow (4 Suits)", "red green blue rainbow"),
        ("Rainbow (3 Suits)", "red blue rainbow"),
    ],
)
def test_suits_have_the_names_that_the_players_saw(load, variant, names):
    cards = [(suit, rank) for suit in range(len(names.split())) for _, rank in DECK[:10]]
    deck = [{"suitIndex": suit, "rank": rank} for suit, rank in cards]
    game = with_moves((0, 0), deck=deck, options={"variant": variant})
    (theirs, ours), _ = load([game, game | {"hanalab": {"version": 1}}])
    assert suit_names(theirs) == tuple(names.split())
    assert suit_names(ours) == ours.game.config.suit_names


def arrays(**changes):
    turns = [[a, 20] if turn % 2 == 0 else [20, a] for turn, a in enumerate(ACTIONS)] + [[20, 20]]
    entries = {"decks": [[(s, r - 1) for s, r in DECK]] * 2, "actions": [turns] * 2}
    entries |= {"num_actions": [5, 2], "num_players": 2} | changes
    return safetensors.numpy.save({key: np.array(x, np.int32) for key, x in entries.items()})


def test_ah2ac2_arrays_are_read_and_told_from_weights(load, tmp_path):
    records, _ = load(arrays(), "games.safetensors")
    assert [(r.line, r.actions) for r in records] == [(1, ACTIONS), (2, ACTIONS[:2])]
    weights = safetensors.numpy.save({"weight": np.ones(3)})
    assert "perhaps an agent" in load(weights, "policy.safetensors").refused[0].reason
    assert read(tmp_path) == (records, [])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (arrays(num_actions=[5, 6]), "move 6: [20, 20] has no action id for seat 1"),
        (arrays(num_actions=[5, 7]), '"num_actions" must be a number from 0 to 6'),
        (arrays(num_actions=[5]), "a row for each game"),
        (arrays(decks=[[[0, 5]]] * 2), "not [0, 5]"),
        (arrays()[:-1], "not a safetensors file"),
    ],
    ids=["padding", "length", "rows", "card", "cut"],
)
def test_bad_arrays_are_refused(load, data, reason):
    assert reason in load(data, "games.safetensors").refused[0].reason

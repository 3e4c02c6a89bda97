"""Checking states that come from a file, by playing their histories again from their decks.

To check each field's range would not do: fields that disagree can drive each other out of range.
"""

import numpy as np

from game_core.game import Game, within
from game_core.types import Array, Bools, Ints
from hanabi_env import actions
from hanabi_env.config import MAX_HAND, HanabiConfig
from hanabi_env.state import COLOR_HINT, MAX_CARDS, MAX_TURNS, MOVE, RANK_HINT, STATE

_APART = "stream", "history", "hands", "done", "lost", "score"
_REPLAYED = [name for name in STATE.names or () if name not in _APART]
_MOVE = [name for name in MOVE.names or () if name != "slots"]


def is_reachable(game: Game, states: Array, config: HanabiConfig) -> Bools:
    """Which states are what legal moves make of a deal, perhaps redrawn or stopped since."""
    history, turns, decks = states["history"], states["turn"], states["deck"][:, : len(game.cards)]
    starters = np.where(turns > 0, history["seat"][:, 0], states["seat"])
    sound = (
        (np.sort(decks) == game.cards).all(axis=1)
        & within(starters, 0, game.players - 1)
        & within(turns, 0, MAX_TURNS)
        # Moves beyond `turn` are left over from earlier games, but an encoding may index by them.
        & within(history["kind"], 0, RANK_HINT)
        & within(history["value"], 0, MAX_CARDS - 1)
        & within(states["hands"]["card"], 0, MAX_CARDS - 1)  # So may it by an empty slot.
        & game.is_sound_view(states, hidden=False)
    )
    # A redrawn hand need not fit the hints that `minimal` forgets: they may touch other cards now.
    forgets = config.observation_type == "minimal"
    if forgets:
        game = type(game)(config.model_copy(update={"empty_hints": True}))
    replays, moves = np.zeros(len(states), STATE), _action_ids(history, config)
    game.deal(replays, sound, np.ascontiguousarray(decks))
    replays["seat"] = starters
    for turn in range(turns[sound].max(initial=0)):
        rows = np.flatnonzero(sound & (turns > turn))
        playing, chosen = replays[rows], moves[rows, turn]
        masks = np.zeros((len(rows), game.actions.size), np.bool_)
        game.legal(playing, masks)
        sound[rows] = masks[np.arange(len(rows)), chosen]
        playing["done"] |= ~sound[rows]  # So that the illegal move is not made.
        game.step(playing, chosen, np.zeros((len(rows), game.players), np.float32))
        replays[rows] = playing
    age = turns[:, None] - 1 - np.arange(MAX_TURNS)
    forgotten = forgets & (age > 0) & (history["kind"] >= COLOR_HINT)
    same_slots = (replays["history"]["slots"] == history["slots"]) | forgotten
    same_moves = (same_slots & (replays["history"][_MOVE] == history[_MOVE])) | (age < 0)
    empty = np.arange(MAX_HAND) >= states["held"][..., None]
    same_hands = (replays["hands"] == states["hands"]) | empty
    return np.asarray(
        sound
        & same_moves.all(axis=1)
        & same_hands.all(axis=(1, 2))
        & (replays[_REPLAYED] == states[_REPLAYED])
        & _ends_alike(replays, states)
    )


def _ends_alike(replays: Array, states: Array) -> Bools:
    """An environment may end a game early, for an illegal move, and take its points away."""
    ending = ["done", "lost", "score"]
    stopped = states["done"] & ~replays["done"]
    forfeit = stopped & ((states["score"] == 0) | (states["score"] == replays["score"]))
    return np.asarray((replays[ending] == states[ending]) | forfeit)


def _action_ids(history: Array, config: HanabiConfig) -> Ints:
    """Nonsense gets the id 0, whose replay will then differ from it."""
    kinds, offsets = history["kind"], (history["target"] - history["seat"]) % config.players
    values = np.where(kinds < COLOR_HINT, np.bitwise_count(history["slots"] - 1), history["value"])
    ids = np.zeros(history.shape, np.int64)
    for action, (kind, offset, value) in enumerate(actions.table(config)):
        ids[(kinds == kind) & (offsets == offset) & (values == value)] = action
    return ids

"""The `rl_env` interface of the Hanabi Learning Environment, for agents written for it."""

from collections.abc import Mapping, Sequence
from typing import Any

from game_core.adapters.base import as_action
from game_core.batch import Batch
from game_core.errors import IllegalMoveError, InputError, unknown
from hanabi_env.pyhanabi import (
    COLOR_CHAR,
    HanabiGame,
    HanabiMove,
    HanabiObservation,
    HanabiState,
    ObservationEncoder,
)
from hanabi_env.pyhanabi.cards import NONE

__all__ = ["Agent", "HanabiEnv", "make"]

ENVIRONMENTS: dict[str, dict[str, str]] = {
    "Hanabi-Full": {},
    "Hanabi-Full-CardKnowledge": {},
    "Hanabi-Full-Minimal": {"observation_type": "minimal"},
    "Hanabi-Small": {"preset": "small"},
    "Hanabi-Very-Small": {"preset": "very_small"},
}


class HanabiEnv:
    """One game. `config` holds rule options and a `seed`; without one, or with -1, deals differ.

    Attributes:
        game: The rules and the numbering of moves.
        games: The batch of one underneath.
        observation_encoder: What makes the entry `vectorized`.
        players: The number of players.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        if not isinstance(config, Mapping):
            raise InputError(f"config must be a dictionary, not {config!r}")
        self.game = HanabiGame(config)
        self.players = self.game.num_players()
        self.observation_encoder = ObservationEncoder(self.game)
        self.games = Batch(self.game.engine, 1, seed=self.game.seed, autoreset=False)

    @property
    def state(self) -> HanabiState:
        """The position as it is now. Later moves do not change the object."""
        self.games.require_deal()
        return HanabiState(self.game, self.games.states.copy(), frozen=True)

    def vectorized_observation_shape(self) -> list[int]:
        return [self.games.layout.size]

    def num_moves(self) -> int:
        return self.game.max_moves()

    def reset(self, *, deck: Sequence[int] | None = None) -> dict[str, Any]:
        """Deal the next game, or `deck`, top card first; return every player's observation."""
        self.games.reset(decks=None if deck is None else [deck])
        return self._observations()

    def step(self, action: Any) -> tuple[dict[str, Any], int, bool, dict[str, Any]]:
        """Make a move, given as a dictionary or an id; return observations, reward, done, info."""
        if self.games.turn.done.item():
            raise InputError("the game is over: call reset()")
        turn = self.games.step([action_id(self.game, action)])
        return self._observations(), int(turn.reward[0, 0]), turn.done.item(), {}

    def _observations(self) -> dict[str, Any]:
        state, encoder = self.state, self.observation_encoder
        seen = [as_dict(state.observation(seat), encoder) for seat in range(self.players)]
        return {"player_observations": seen, "current_player": state.cur_player()}


def action_id(game: HanabiGame, action: Any) -> int:
    """The id of a move that is given as a dictionary, a `HanabiMove` or an id."""
    move = HanabiMove.from_dict(action) if isinstance(action, Mapping) else action
    if not isinstance(move, HanabiMove):
        return as_action(action)
    if (found := game.get_move_uid(move)) == NONE:
        raise IllegalMoveError(f"these rules have no move {move}")
    return found


def as_dict(seen: HanabiObservation, encoder: ObservationEncoder) -> dict[str, Any]:
    """One player's observation, as an `Agent` takes it."""
    return {
        "current_player": int(seen.record["seat"]),
        "current_player_offset": seen.cur_player_offset(),
        "life_tokens": seen.life_tokens(),
        "information_tokens": seen.information_tokens(),
        "num_players": seen.num_players(),
        "deck_size": seen.deck_size(),
        "fireworks": dict(zip(COLOR_CHAR, seen.fireworks(), strict=False)),
        "legal_moves": _dicts(seen.legal_moves()),
        "legal_moves_as_int": seen.legal_moves_as_int(),
        "observed_hands": [_dicts(hand) for hand in seen.observed_hands()],
        "discard_pile": _dicts(seen.discard_pile()),
        "card_knowledge": [_dicts(hand) for hand in seen.card_knowledge()],
        "vectorized": encoder.encode(seen),
        "pyhanabi": seen,
    }


def _dicts(items: list[Any]) -> list[dict[str, Any]]:
    return [item.to_dict() for item in items]


def make(
    environment_name: str = "Hanabi-Full", num_players: int = 2, pyhanabi_path: str | None = None
) -> HanabiEnv:
    """One of `ENVIRONMENTS`. There is no library to find, so `pyhanabi_path` has no effect."""
    if environment_name not in ENVIRONMENTS:
        raise unknown("environment", environment_name, ENVIRONMENTS)
    return HanabiEnv({"players": num_players, **ENVIRONMENTS[environment_name]})


class Agent:
    """The base class of agents that read one player's observation dictionary."""

    def __init__(self, config: Mapping[str, Any], *args: Any, **kwargs: Any) -> None:
        self.config = config

    def reset(self, config: Mapping[str, Any]) -> None:
        self.config = config

    def act(self, observation: dict[str, Any]) -> Any:
        """A move if it is this player's turn, and otherwise None."""
        raise NotImplementedError(f"{type(self).__name__} must define act()")

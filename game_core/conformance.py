"""What every game must do. A game's tests call `check_game` on it, under several rules."""

import copy
import logging
from collections.abc import Callable, Iterator

import cloudpickle
import numpy as np
from numpy.testing import assert_array_equal, assert_raises_regex

from game_core.batch import Batch
from game_core.errors import IllegalMoveError, InputError
from game_core.game import VIEW, Game
from game_core.streams import Use, sample
from game_core.types import Array, Ints

_GAMES = 24
_MAX_STEPS = 1000

_log = logging.getLogger(__name__)


def _random_moves(games: Batch, steps: int | None = None) -> Iterator[Ints]:
    """Legal moves for each position, for the caller to make: `steps` of them, or to the end."""
    streams = games.spawn_streams(Use.EXPLORATION)
    for _ in range(steps or _MAX_STEPS):
        if steps is None and games.turn.done.all():
            return
        yield sample(games.turn.action_mask, streams)
    assert steps, f"a game is still going after {_MAX_STEPS} moves"


def _trace(games: Batch, steps: int = 60) -> Array:
    """All that the turns show over some random moves, one row for each game."""
    shown: list[Array] = []
    for actions in _random_moves(games, steps):
        turn = games.step(actions)
        shown += [array.reshape(games.size, -1).astype(np.float32) for array in vars(turn).values()]
    return np.concatenate(shown, axis=1)


def _dealt(game: Game, size: int = _GAMES, **options: object) -> Batch:
    games = Batch(game, size, **options)  # type: ignore[arg-type]
    games.reset()
    return games


def games_end_and_rewards_add_up(game: Game) -> None:
    games = _dealt(game, autoreset=False)
    turn, totals = games.turn, np.zeros((_GAMES, game.players))
    for actions in _random_moves(games):
        assert_array_equal(turn.action_mask.any(axis=1), ~turn.done)
        assert ((turn.seat >= 0) & (turn.seat < game.players)).all()
        was_done = turn.done.copy()
        totals += games.step(actions).reward
        assert turn.done[was_done].all()
        assert not turn.reward[was_done].any()
    assert_array_equal(totals[:, 0], turn.score)
    assert not (np.ptp(totals, axis=1) if game.cooperative else totals.sum(axis=1)).any()
    assert set(game.reported.values()) <= set(games.details())


def observations_fit_their_layouts(game: Game) -> None:
    games = _dealt(game)
    for actions in _random_moves(games, 30):
        turn = games.step(actions)
        assert_array_equal(turn.observation, games.observe())
        shown = [(games.privileged(), game.privileged_layout)]
        shown += [(games.observe(0, name), layout) for name, layout in game.layouts.items()]
        for array, layout in shown:
            assert (array.shape, array.dtype) == ((_GAMES, layout.size), layout.dtype)
            assert ((layout.low <= array) & (array <= layout.high)).all()


def a_game_depends_on_seed_and_number_alone(game: Game) -> None:
    whole = _trace(_dealt(game, seed=3))
    assert_array_equal(_trace(_dealt(game, seed=3, threads=3)), whole)
    assert_array_equal(_trace(_dealt(game, 2, seed=3, first=7)), whole[7:9])
    assert not np.array_equal(_trace(_dealt(game, seed=4)), whole)


def a_finished_game_survives_autoreset(game: Game) -> None:
    resetting, stopping = _dealt(game), _dealt(game, autoreset=False)
    streams = resetting.spawn_streams(Use.POLICIES)
    for actions in _random_moves(stopping):
        running = ~stopping.turn.done
        moves = np.where(running, actions, sample(resetting.turn.action_mask, streams))
        again, stopped = resetting.step(moves), stopping.step(moves)
        assert again.action_mask.any(axis=1).all()
        for name in ("reward", "done", "score"):
            assert_array_equal(getattr(again, name)[running], getattr(stopped, name)[running])
        ended = running & stopped.done
        assert_array_equal(resetting.observe(0, finished=True)[ended], stopping.observe(0)[ended])
        for name, facts in resetting.details().items():
            assert_array_equal(
                facts[ended[again.done]], stopping.details()[name][ended[stopped.done]]
            )


def an_illegal_move_changes_nothing(game: Game) -> None:
    games = _dealt(game)
    for actions in _random_moves(games, 20):
        before = games.states.tobytes()
        for wrong in (-1, game.actions.size, *np.flatnonzero(~games.turn.action_mask[-1])[:8]):
            message = f"{game.name} game {_GAMES - 1}: action {wrong} "
            with assert_raises_regex(IllegalMoveError, message):
                games.step([*actions[:-1], wrong])
        assert games.states.tobytes() == before
        games.step(actions)
    assert len({game.action_name(a) for a in range(game.actions.size)}) == game.actions.size


def a_copy_continues_like_its_original(game: Game) -> None:
    games = _dealt(game)
    _trace(games, 5)
    snapshot, sent_to_a_worker = games.snapshot(), cloudpickle.loads(cloudpickle.dumps(games))
    copies = copy.deepcopy(games), sent_to_a_worker
    future = _trace(games)
    games.restore(snapshot)
    for twin in (games, *copies):
        assert_array_equal(_trace(twin), future)


def a_snapshot_from_a_file_is_checked(game: Game) -> None:
    games = _dealt(game)
    for steps in (1, 7, 60):
        _trace(games, steps)
        games.restore(games.snapshot(), trusted=False)
    for name in ("states", "finished"):
        snapshot = games.snapshot()
        snapshot[name]["seat"][-1] = game.players
        with assert_raises_regex(InputError, f"game {_GAMES - 1} is in an impossible state"):
            games.restore(snapshot, trusted=False)


def nothing_hidden_is_observed(game: Game) -> str | None:
    """Redrawing what a seat cannot see changes the state, but no observation and not the mask."""
    if not game.can_resample:
        return "it cannot redraw hidden cards"
    games, redrawn = _dealt(game, autoreset=False), False
    for step, actions in enumerate(_random_moves(games)):
        seat, twin = step % game.players, copy.deepcopy(games)
        twin.resample(seat, seed=step)
        for encoding in (*game.layouts, VIEW):
            assert_array_equal(twin.observe(seat, encoding), games.observe(seat, encoding))
        moving = games.turn.seat == seat
        assert_array_equal(twin.turn.action_mask[moving], games.turn.action_mask[moving])
        twin.states["stream"] = games.states["stream"]
        redrawn |= not np.array_equal(twin.states, games.states)
        games.step(actions)
    assert redrawn
    return None


def a_view_is_enough_to_play_from(game: Game) -> None:
    """It gives the mover's legal moves, every encoding and a text, but not the deals to come."""
    games = _dealt(game)
    for actions in _random_moves(games, 30):
        turn = games.step(actions)
        views, mask = games.observe(encoding=VIEW), np.empty_like(turn.action_mask)
        assert not views["stream"].any(), "a view shows the random stream"
        assert game.render_view(views[0])
        assert_array_equal(game.observed(views, turn.seat, VIEW), views)
        for name in game.layouts:
            assert_array_equal(game.observed(views, turn.seat, name), games.observe(None, name))
        game.legal(views, mask)
        assert_array_equal(mask, turn.action_mask, "the legal moves depend on what is hidden")


CHECKS: tuple[Callable[[Game], str | None], ...] = (
    games_end_and_rewards_add_up,
    observations_fit_their_layouts,
    a_game_depends_on_seed_and_number_alone,
    a_finished_game_survives_autoreset,
    an_illegal_move_changes_nothing,
    a_copy_continues_like_its_original,
    a_snapshot_from_a_file_is_checked,
    nothing_hidden_is_observed,
    a_view_is_enough_to_play_from,
)
"""Each raises `AssertionError` if the game fails it, and returns the reason if it cannot be run."""


def check_game(game: Game) -> list[str]:
    """Run all the `CHECKS`, and return the names of those that it skipped, with a warning for each.

    The first to fail raises `AssertionError`, with its name in a note.
    """
    skipped = []
    for check in CHECKS:
        name = check.__name__.replace("_", " ")
        try:
            reason = check(game)
        except AssertionError as error:
            error.add_note(f"{game.name} fails the check: {name}")
            raise
        if reason:
            _log.warning("%s skips the check %r, since %s", game.name, name, reason)
            skipped.append(name)
    return skipped

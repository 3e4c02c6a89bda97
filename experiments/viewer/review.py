"""What each move of a recorded game cost."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from agents.policies.trained import TrainedPolicy
from agents.registry import search_over
from agents.search import positions
from agents.search.costs import Cost, CostEstimator, best_possible
from agents.search.values import MAX_BUDGET, MIN_BUDGET
from experiments.viewer.games import kit_of
from experiments.viewer.narrator import Json
from experiments.viewer.partners import Partner, without_search
from experiments.viewer.story import Story
from experiments.workers import cores
from game_core.errors import InputError, check_integer
from game_core.records.record import GameRecord
from game_core.streams import MAX_SEED
from game_core.types import Array, Record
from hanabi_env.game import Hanabi

_NETWORK_BUDGET, _BOT_BUDGET = 24_000, 100_000
_PRECISION = 0.15  # The error that suffices under the usual budget, per least cost of a mistake.
_PROOF = 3  # Standard errors. At the usual 2, luck would make a mistake of a move in every game.


class Review:
    """A game's moves, each measured against the best by rollouts from what its mover knew.

    Args:
        agent: Who plays the rollouts, and whom the other seats are taken to follow.
        budget: The most simulated moves, roughly, that go to one of the game's.
    """

    def __init__(
        self, record: GameRecord, agent: Partner, budget: int | None = None, seed: int = 0
    ) -> None:
        game, kit = record.game, kit_of(record.game)
        if kit.stakes is None:
            raise InputError(f"there is no review for {game.name}, since search does not play it")
        self.record, self.stakes = record, kit.stakes(game)
        self.name, self.policy = _, policy = without_search(agent)
        if policy.game != game:
            raise InputError(f"the agent plays {policy.game}, not {game}")
        usual = _NETWORK_BUDGET if isinstance(policy, TrainedPolicy) else _BOT_BUDGET
        budget = usual if budget is None else budget
        budget = check_integer("`budget=`", budget, MIN_BUDGET, MAX_BUDGET)
        precision = _PRECISION * self.stakes.mistake / self.stakes.scale * (usual / budget) ** 0.5
        self._seed = check_integer("`seed=`", seed, 0, MAX_SEED)
        self._estimate = CostEstimator(
            search_over(policy), budget, self.stakes.particles, precision
        )
        self._narrator = kit.narrator(record, None)

    def summary(self) -> Json:
        """What a page must know before the moves."""
        terms = {"unit": self.stakes.unit, "shared": self.record.game.cooperative}
        return terms | {"name": self.name, "total": len(self.record.actions)}

    def moves(self) -> Iterator[Json]:
        """The moves in order, as they are measured on all cores."""
        story = Story(self.record)
        story.catch_up()
        states = [moment.states for moment in story.moments if not moment.interlude]
        actions = self.record.actions
        known = list(
            positions.along_game(self._estimate.search, states[: len(actions)], self._seed)
        )
        pool = ThreadPoolExecutor(cores())
        try:
            with threadpool_limits(1, "blas"):  # The jobs already fill the cores.
                for turn, cost in enumerate(pool.map(self._estimate, known, actions)):
                    described = self._describe(turn, known[turn].view, cost)
                    yield described | self._limits(*states[turn : turn + 2])
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _describe(self, turn: int, view: Record, measured: Cost) -> Json:
        stakes, narrator, action = self.stakes, self._narrator, self.record.actions[turn]
        cost, stderr = stakes.scale * measured.gain, stakes.scale * measured.stderr
        posterior = measured.beliefs
        return {
            "turn": turn,
            "seat": int(view["seat"]),
            "move": narrator.action_name(action),
            "best": narrator.action_name(measured.best),
            "cost": cost,
            "stderr": stderr,
            "mistake": cost > _PROOF * stderr and (cost >= stakes.mistake or measured.is_waste),
            "expected": stakes.scale * measured.value + stakes.offset,
            "words": narrator.option(view, action)["words"],
            "best_words": narrator.option(view, measured.best)["words"],
            "beliefs": narrator.marginals(posterior.particles.states, posterior.weights),
        }

    def _limits(self, before: Array, after: Array) -> Json:
        """What a move did to the best score still possible, as the cards really lay."""
        if not isinstance(game := self.record.game, Hanabi):
            return {"best_possible": None, "note": ""}
        was, now = best_possible(game, before[0]), best_possible(game, after[0])
        note = f"It lowered the best score still possible from {was} to {now}." * (now < was)
        return {"best_possible": now, "note": note}

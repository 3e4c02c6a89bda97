"""What each move of a recorded game cost."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from threadpoolctl import threadpool_limits

from agents.policies.trained import TrainedPolicy
from agents.registry import WRAPPERS
from agents.search.base import Search
from agents.search.regret import Decision, Regret, RegretEstimator, decisions
from experiments.viewer.games import kit_of
from experiments.viewer.narrator import Json
from experiments.viewer.partners import Partner, without_search
from experiments.viewer.story import Story
from experiments.workers import cores
from game_core.errors import InputError, check_integer
from game_core.records.record import GameRecord
from game_core.streams import MAX_SEED

MIN_BUDGET, MAX_BUDGET = 1_000, 10_000_000

_NETWORK_BUDGET, _BOT_BUDGET = 10_000, 30_000
_PROOF = 3  # Standard errors. At the usual 2, luck would make a mistake of a move in every game.
_MOVES_A_JOB = 4  # They share their batches. The results do not depend on the number of threads.


class Review:
    """A game's moves, each measured against the best by rollouts from what its mover knew.

    Args:
        agent: Who plays the rollouts, and whom the other seats are taken to follow.
        budget: About how many simulated moves go to one of the game's.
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
        if budget is None:
            budget = _NETWORK_BUDGET if isinstance(policy, TrainedPolicy) else _BOT_BUDGET
        self._seed = check_integer("`seed=`", seed, 0, MAX_SEED)
        self._estimate = RegretEstimator(
            cast(Search, WRAPPERS.entry("search").build(policy, options={})),
            check_integer("`budget=`", budget, MIN_BUDGET, MAX_BUDGET),
            self.stakes.particles,
            self.stakes.mistake / self.stakes.scale,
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
        made = zip(states, self.record.actions, strict=False)
        choices = list(decisions(self._estimate.search, made, self._seed))
        starts = range(0, len(choices), _MOVES_A_JOB)
        jobs = [choices[start : start + _MOVES_A_JOB] for start in starts]
        pool = ThreadPoolExecutor(cores())
        try:
            with threadpool_limits(1, "blas"):  # The jobs already fill the cores.
                regrets = (regret for job in pool.map(self._estimate, jobs) for regret in job)
                for turn, measured in enumerate(zip(choices, regrets, strict=True)):
                    yield self._describe(turn, *measured)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _describe(self, turn: int, decision: Decision, regret: Regret) -> Json:
        stakes, narrator = self.stakes, self._narrator
        cost, stderr = stakes.scale * regret.gain, stakes.scale * regret.stderr
        posterior = regret.posterior
        return {
            "turn": turn,
            "seat": int(decision.view["seat"]),
            "move": narrator.action_name(decision.action),
            "best": narrator.action_name(regret.best),
            "cost": cost,
            "stderr": stderr,
            "mistake": cost >= max(stakes.mistake, _PROOF * stderr),
            "expected": stakes.scale * regret.value + stakes.offset,
            "words": narrator.option(decision.view, decision.action)["words"],
            "best_words": narrator.option(decision.view, regret.best)["words"],
            "beliefs": narrator.marginals(posterior.particles.states, posterior.weights),
        }

"""TrajeDi (Lupu et al. 2021): a diverse population, trained with a common best response.

Member 0 is the best response. The others are rewarded for the Jensen-Shannon divergence between
their trajectories: a move earns what it adds to the log-ratio of the likelihood of the game so far
under its own member to the mean likelihood under all. The paper discounts moves both ways in time,
and differentiates the divergence; this discounts the past, and leaves the gradient to PPO.
"""

import numpy as np
import torch
from torch import Tensor

import hanalab
from hanalab.learning import LEARNER, Method, Step, TensorGames, TrainingSpec

RESPONSE = 0


@hanalab.register.method("trajedi", conflicts={"it rates the game's own moves": ["other_play"]})
class TrajeDi(Method):
    def __init__(self, spec: TrainingSpec, weight: float = 20, discount: float = 1) -> None:
        self.weight, self.discount, self.diverse = weight, discount, spec.population.size - 1

    def attach(self, games: TensorGames) -> None:
        """Half of all games are self-play. In the rest, the response meets the others."""
        self.games, players = games, games.game.players
        seat, pairing = games.number % players, games.number // players
        self.is_shared = pairing % 2 == 1
        guest = torch.where(games.member == RESPONSE, 1 + pairing // 2 % self.diverse, RESPONSE)
        is_guest = torch.arange(players, device=games.device) != seat[:, None]
        self.seating = torch.where(is_guest & self.is_shared[:, None], guest[:, None], LEARNER)
        self.log_likelihoods = torch.zeros(games.size, self.diverse, device=games.device)

    def seats(self, seats: Tensor) -> Tensor:
        return self.seating

    def before_step(self, step: Step) -> None:
        ratings = step.all_probabilities()[1:]
        chosen = ratings[:, torch.arange(self.games.size), step.actions].T
        before = self.log_ratio()
        self.log_likelihoods.mul_(self.discount).add_(chosen.clamp(min=1e-6).log())
        self.bonus = self.log_ratio() - self.discount * before

    def rewards(self, rewards: Tensor, step: Step) -> Tensor:
        earns = (self.games.member != RESPONSE) & ~self.is_shared
        return rewards + (self.weight * self.bonus * earns)[:, None]

    def after_step(self, done: Tensor) -> None:
        self.log_likelihoods.masked_fill_(done[:, None], 0)

    def variables(self) -> dict[str, Tensor]:
        return {"log_likelihoods": self.log_likelihoods}

    def log_ratio(self) -> Tensor:
        own = self.log_likelihoods.gather(1, (self.games.member[:, None] - 1).clamp(min=0))[:, 0]
        return own - self.log_likelihoods.logsumexp(1) + np.log(self.diverse)


def main(steps: float = 1.5e5) -> hanalab.Run:
    changes = {"population.size": 4, "methods": "trajedi", "budget.steps": steps}
    return hanalab.train("toy/levers", changes)


if __name__ == "__main__":
    print(*main().evaluation["crossplay"], sep="\n")

"""A loss of your own: PPO with a KL term that keeps it near another agent.

python examples/kl_to_agent.py
hanalab train hanabi/zero-shot losses.kl_to_agent.strength=0.5 --plugin examples/kl_to_agent.py
"""

import torch

import hanalab
from hanalab.learning import Actor, Minibatch, TrainingSpec


@hanalab.register.loss("kl_to_agent")
class KLToAgent:
    """KL(reference || policy), where the reference is a trained agent with the same encoding."""

    def __init__(
        self, spec: TrainingSpec, agent: str = "pretrained/hanabi-2p", strength: float = 1.0
    ) -> None:
        self.reference = Actor.frozen(spec.load(agent)).to(spec.hardware.device)
        self.strength = strength

    def __call__(self, batch: Minibatch) -> torch.Tensor:
        with torch.no_grad():
            target, _ = self.reference(batch.observation, batch.action_mask)
        kl = (target.softmax(-1) * (target - batch.log_probabilities)).sum(-1)
        return self.strength * kl.mean()


def main(steps: float = 5e5) -> tuple[hanalab.Run, hanalab.Run]:
    short = {"budget.steps": steps, "ppo.num_envs": 256, "ppo.minibatch": 512, "ppo.entropy": 0.01}
    short |= {"evaluation.games": 1000}
    control = hanalab.train("hanabi/zero-shot", short)
    guided = hanalab.train("hanabi/zero-shot", short | {"losses.kl_to_agent.strength": 1})
    return control, guided


if __name__ == "__main__":
    for name, run in zip(("PPO", "PPO with the KL term"), main(), strict=True):
        print(f"{name}: {run.evaluation['mean']:.2f}")

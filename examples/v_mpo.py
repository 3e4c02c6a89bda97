"""An algorithm of your own: V-MPO (Song et al. 2020), with fixed multipliers for brevity.

Where PPO follows a clipped gradient, this fits the policy to the better half of its own moves.

    python examples/v_mpo.py
    hanalab train hanabi-small/mappo algorithm=v_mpo v_mpo.temperature=2 --plugin examples/v_mpo.py
"""

import torch
from torch.nn import functional

import hanalab
from hanalab.learning import OnPolicy, RolloutConfig, RolloutMinibatch, Schedule, TrainingSpec


class VMPOConfig(RolloutConfig):
    """`num_envs`, `gamma`, `gae_lambda` and the other keys of a rollout, and its own."""

    temperature: float = 1.0
    trust: float = 1.0
    value_weight: float = 0.25
    bomb_cost: Schedule = Schedule(start=0, end=0.5)


@hanalab.register.algorithm("v_mpo")
class VMPO(OnPolicy[VMPOConfig]):
    """Weighted maximum likelihood on the moves with the highest advantages."""

    def __init__(self, spec: TrainingSpec, config: VMPOConfig) -> None:
        super().__init__(spec, config)

    def loss(self, batch: RolloutMinibatch) -> torch.Tensor:
        advantage = batch.targets["advantage"]
        top_half = batch.own & (advantage >= advantage[batch.own].median())
        scores = advantage / self.config.temperature
        weights = scores.masked_fill(~top_half, -torch.inf).softmax(0)
        policy_loss = -(weights * batch.log_probability).sum()

        log_ratio = batch.log_probability - batch.old_log_probability
        kl = batch.mean(log_ratio.exp() - 1 - log_ratio)
        value_loss = functional.mse_loss(batch.values, batch.targets["returns"])
        self.log("learning/kl", kl)
        self.log("learning/value_error", value_loss)
        return policy_loss + self.config.trust * kl + self.config.value_weight * value_loss


def main(steps: float = 2e6) -> hanalab.Run:
    return hanalab.train(
        {
            "rules": {"preset": "small"},
            "encoding": "cards",
            "network": {"kind": "color_blind", "width": 64},
            "optimizer": {"learning_rate": 3e-3},
            "algorithm": "v_mpo",
            "v_mpo": {"num_envs": 256, "minibatch": 1024},
            "budget": {"steps": steps},
            "evaluation": {"games": 1000},
        }
    )


if __name__ == "__main__":
    print(f"{main().evaluation['mean']:.2f} of 10")

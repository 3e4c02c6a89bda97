"""A researcher's file. Its dropout, running statistics and own weights are all hard on resuming."""

import torch
from torch import nn

import hanalab


@hanalab.register.network("noisy")
class Noisy(nn.Module):
    def __init__(self, spec, width: int = 8, dropout: float = 0.1):
        super().__init__()
        self.features = width
        first = nn.Linear(spec.observation_size, width)
        self.body = nn.Sequential(first, nn.BatchNorm1d(width), nn.ReLU(), nn.Dropout(dropout))
        self.head = nn.Linear(width, spec.action_count)

    def forward(self, observation):
        features = self.body(observation)
        return self.head(features), features


@hanalab.register.network("gru")
class Recurrent(nn.Module):
    def __init__(self, spec, width: int = 8):
        super().__init__()
        self.features = self.state_size = width
        self.cell = nn.GRUCell(spec.observation_size, width)
        self.head = nn.Linear(width, spec.action_count)

    def forward(self, observation, state):
        state = self.cell(observation, state)
        return self.head(state), state, state


@hanalab.register.loss("reconstruct")
class Reconstruct(nn.Module):
    def __init__(self, spec, strength: float = 1.0):
        super().__init__()
        self.decoder, self.strength = nn.Linear(spec.features, spec.observation_size), strength

    def forward(self, batch):
        noise = 0.01 * torch.randn_like(batch.observation)
        error = self.decoder(batch.features) - batch.observation + noise
        return self.strength * error.square().mean()


@hanalab.register.loss("prefer")
def prefer(batch, action: int = 0, strength: float = 1.0):
    return -strength * batch.log_probabilities[:, action].exp().mean()


@hanalab.register.reward("pay_for")
def pay_for(before, after, action, move: int = 0, amount: float = 1.0):
    return amount * (action == move)

# Self-play, drawn to the convention of a bot by a KL term
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 4e6
network:
  kind: per_card
  width: 64
  depth: 2
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.2}
ppo:
  num_envs: 512
  minibatch: 2048
  gamma: 0.999
  gae_lambda: 0.8
  entropy: {start: 0.05, end: 0.005, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 1, after: 0.15, until: 0.65}
losses:
  kl:
    agent: casual,signal=color,reading=newest,discards=oldest_unhinted,certainty=1,wary=true,careful=true,saves=true,counts=true,chatter=8,slips=0,forgetting=0
    coef: 0.03

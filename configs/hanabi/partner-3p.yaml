# The run that made pretrained/hanabi-partner-3p
version: 2
game: hanabi
rules:
  players: 3
encoding: rich_cards
seed: 0
budget:
  steps: 12e6
start_from: pretrained/hanabi-3p
partners:
  - casual,weight=3
  - casual,seats=1,weight=2
  - hgroup
  - hgroup,seats=1
  - piers
  - iggi,weight=0.5
  - self
evaluation:
  against: [casual, hgroup, piers, self]
network:
  kind: per_card
  width: 192
  depth: 2
  memory: plain
optimizer:
  learning_rate: 2e-3
  muon_learning_rate: 0.006
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_envs: 1024
  num_steps: 32
  minibatch: 4096
  gamma: 0.999
  gae_lambda: 0.88
  entropy: {start: 0.04, end: 0.006, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0.3, end: 1, until: 0.6}

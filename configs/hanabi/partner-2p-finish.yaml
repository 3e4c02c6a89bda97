# The second stage of pretrained/hanabi-partner-2p, after hanabi/partner-2p in runs/partner-2p
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 9e6
start_from: runs/partner-2p
partners:
  - casual,weight=3
  - hgroup,weight=2.5
  - piers,weight=2.5
  - self,weight=7
evaluation:
  against: [casual, hgroup, piers, self]
network:
  kind: per_card
  width: 256
  depth: 2
  memory: plain
optimizer:
  learning_rate: 7e-4
  muon_learning_rate: 0.002
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_envs: 1024
  num_steps: 32
  minibatch: 4096
  gamma: 0.999
  gae_lambda: 0.88
  entropy: {start: 0.012, end: 0.004, geometric: true}
  value_scale: 10
  bomb_cost: 1

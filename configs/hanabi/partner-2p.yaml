# The first stage of pretrained/hanabi-partner-2p: a best response to a population of bots
version: 3
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 40e6
start_from: pretrained/hanabi-2p
partners:
  - casual,weight=4
  - hgroup,weight=2
  - piers
  - iggi,weight=0.5
  - self,weight=1.5
evaluation:
  against: [casual, hgroup, piers, self]
network:
  kind: per_card
  width: 256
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

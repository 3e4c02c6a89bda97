# A quick best response on the full game; add partners=AGENT evaluation.against=AGENT
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 2e6
start_from: pretrained/hanabi-off-belief-2p
partners: piers
evaluation:
  against: piers
network:
  kind: per_card
  width: 64
  depth: 2
optimizer:
  learning_rate: 3e-3
  muon_learning_rate: 0.012
  schedule: {start: 1, end: 0, after: 0.1}
ppo:
  num_envs: 1024
  minibatch: 2048
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.06, end: 0.005, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0.3, end: 1, until: 0.6}

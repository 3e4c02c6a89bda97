# Off-Belief Learning, level 1, on the full game
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 3e6
network:
  kind: per_card
  width: 64
  depth: 2
optimizer:
  learning_rate: 4e-3
  muon_learning_rate: 0.015
  schedule: {start: 1, end: 0, after: 0.2}
ppo:
  num_envs: 1024
  minibatch: 2048
  gamma: 0.999
  gae_lambda: 0.8
  entropy: {start: 0.08, end: 0.01, geometric: true}
  value_scale: 10
  privileged_critic: false
  aux_coef: 0
  bomb_cost: {start: 0, end: 1, after: 0.15, until: 0.75}
off_belief:
  level: 1

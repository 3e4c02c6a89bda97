# A strong two-player agent in a few minutes
version: 3
game: hanabi
rules:
  players: 2
encoding: cards
seed: 0
budget:
  steps: 18e6
checkpoint:
  seconds: 60
network:
  kind: color_blind
  width: 160
  depth: 2
optimizer:
  learning_rate: 3e-3
  muon: true
ppo:
  gamma: 0.999
  gae_lambda: 0.9
  entropy: {start: 0.1, end: 0.002}
  value_scale: 10
  privileged_critic: true
  aux_coef: 1
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}

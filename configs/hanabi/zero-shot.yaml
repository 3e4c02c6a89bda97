# Two players whose independent runs agree, as conventions form under a high entropy bonus
# `hanalab list` recommends this config.
version: 3
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 12e6
network:
  kind: per_card
  width: 128
  depth: 2
optimizer:
  learning_rate: 3e-3
  schedule: {start: 1, end: 0, after: 0.2}
ppo:
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.3, end: 0.025, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 0.5, after: 0.15, until: 0.65}

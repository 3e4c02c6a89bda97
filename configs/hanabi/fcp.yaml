# Fictitious co-play: a best response to the snapshots of the runs in runs/population
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 20e6
network:
  kind: per_card
  width: 128
  depth: 2
  memory: plain
optimizer:
  learning_rate: 3e-3
  schedule: {start: 1, end: 0, after: 0.2}
ppo:
  num_envs: 512
  num_steps: 32
  gamma: 0.999
  gae_lambda: 0.85
  entropy: {start: 0.1, end: 0.01, geometric: true}
  value_scale: 10
  bomb_cost: {start: 0, end: 1, after: 0.1, until: 0.6}
partners: runs/population/*/snapshots/*

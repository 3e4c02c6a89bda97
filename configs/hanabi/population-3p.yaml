# Two three-player members whose conventions do not fit each other, by CoMeDi
version: 3
extends: hanabi/quick-v2
rules:
  players: 3
seed: 1
budget:
  steps: 12e6
evaluation:
  games: 1000
population:
  size: 2
methods:
  comedi: {alpha: 3, focus: 1, cross_play: 0.15, mixed_play: 0.1}
network:
  width: 96
optimizer:
  schedule: {after: 0.2}
ppo:
  num_envs: 1024
  entropy: {start: 0.06, end: 0.008, after: 0, until: 0.7}
  bomb_cost: {end: 1, until: 0.9}

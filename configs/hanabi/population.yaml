# Four members whose conventions do not fit each other, by CoMeDi
# `hanalab list` recommends this config.
version: 3
extends: hanabi/quick-v2
seed: 1
budget:
  steps: 36e6
evaluation:
  games: 1000
population:
  size: 4
methods:
  comedi: {alpha: 2.5, cross_play: 0.1, mixed_play: 0.1}
optimizer:
  schedule: {after: 0.2}
ppo:
  num_envs: 1024
  entropy: {start: 0.08, end: 0.008, after: 0, until: 0.7}
  bomb_cost: {end: 1, until: 0.9}

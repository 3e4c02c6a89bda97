# Six small members with conventions of their own, for hanabi/partner-2p-v2 to train with
version: 3
extends: hanabi/quick-v2
seed: 11
budget:
  steps: 30e6
evaluation:
  games: 1000
population:
  size: 6
methods:
  comedi: {alpha: 2, cross_play: 0.1, mixed_play: 0.1}
network:
  width: 64
optimizer:
  schedule: {after: 0.2}
ppo:
  num_envs: 1024
  entropy: {start: 0.07, end: 0.008, after: 0, until: 0.7}
  bomb_cost: {end: 1, until: 0.9}

# Four members whose conventions do not fit each other, by CoMeDi
# `hanalab list` recommends this config.
version: 3
extends: hanabi/quick-v2
evaluation:
  games: 1000
population:
  size: 4
methods:
  comedi: {cross_play: 0.1, mixed_play: 0.1}
optimizer:
  schedule: {after: 0.2}
ppo:
  num_envs: 1024
stages:
  - seed: 1  # The members part ways.
    budget: {steps: 36e6}
    methods: {comedi: {alpha: 2.5}}
    ppo:
      entropy: {start: 0.08, end: 0.008, after: 0, until: 0.7}
      bomb_cost: {end: 1, until: 0.9}
  - seed: 2  # Under less pressure, they refine their conventions.
    budget: {steps: 16e6}
    methods: {comedi: {alpha: 0.6}}
    optimizer: {learning_rate: 2e-3, muon_learning_rate: 0.008}
    ppo:
      entropy: {start: 0.05, end: 0.006, after: 0, until: 0.8}
      bomb_cost: 1

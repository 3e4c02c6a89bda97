# Three players, with the games and the learner on a GPU
# `hanalab list` recommends this config.
version: 3
extends: hanabi/3p-long-v2
device: cuda
budget:
  steps: 600e6
ppo:
  num_envs: 32768
  minibatch: 16384

# Learning a partner's convention over two games; add partners=RUN of hanabi-small/population
version: 3
extends: hanabi/quick-v2
rules:
  preset: small
budget:
  steps: 3e6
episode:
  games: 2
network:
  width: 48
  memory: plain
ppo:
  num_envs: 256
  num_steps: 32
  minibatch: 1024
  subsample: 1
  entropy: {start: 0.08, end: 0.01, after: 0, until: 0.8}
  value_scale: 4

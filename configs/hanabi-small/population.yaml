# Four members whose conventions do not fit each other, by CoMeDi
version: 3
extends: hanabi/population-3p
rules:
  players: 2
  preset: small
seed: 0
budget:
  steps: 5e6
population:
  size: 4
network:
  width: 32
ppo:
  num_envs: 512
  minibatch: 1024
  value_scale: 4

# Three members whose conventions do not fit each other, by CoMeDi
version: 3
extends: hanabi/population-3p
rules:
  players: 2
  preset: small
seed: 0
budget:
  steps: 4e6
population:
  size: 3
methods:
  comedi: {alpha: 1}
network:
  width: 32
ppo:
  num_envs: 512
  minibatch: 1024
  value_scale: 4

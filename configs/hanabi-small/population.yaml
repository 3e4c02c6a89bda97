# Four members whose conventions do not fit each other, by CoMeDi
version: 3
extends: hanabi/population
rules:
  preset: small
budget:
  steps: 5e6
network:
  width: 32
ppo:
  num_envs: 512
  minibatch: 1024
  value_scale: 4

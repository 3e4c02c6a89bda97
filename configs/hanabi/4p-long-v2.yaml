# The first stage of pretrained/hanabi-4p-v2
version: 3
extends: hanabi/3p-long-v2
rules:
  players: 4
budget:
  steps: 200e6
ppo:
  entropy: {start: 0.1, end: 0.007, geometric: true}

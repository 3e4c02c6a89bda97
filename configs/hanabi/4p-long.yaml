# The run that made pretrained/hanabi-4p
version: 3
extends: hanabi/3p-long
rules:
  players: 4
budget:
  steps: 40e6
ppo:
  entropy: {start: 0.1, end: 0.008, geometric: true}

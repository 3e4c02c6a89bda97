# The run that made pretrained/hanabi-5p-v2
version: 3
extends: hanabi/3p-long-v2
rules:
  players: 5
budget:
  steps: 130e6
ppo:
  entropy: {start: 0.1, end: 0.008, geometric: true}

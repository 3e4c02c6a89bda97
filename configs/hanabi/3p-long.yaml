# The run that made pretrained/hanabi-3p
version: 3
extends: hanabi/2p-long
rules:
  players: 3
budget:
  steps: 24e6
network:
  width: 192
ppo:
  entropy: {start: 0.15, end: 0.01, geometric: true}

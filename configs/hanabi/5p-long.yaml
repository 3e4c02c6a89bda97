# The run that made pretrained/hanabi-5p
version: 3
extends: hanabi/4p-long
rules:
  players: 5
budget:
  steps: 48e6

# The last stage of pretrained/hanabi-4p-v2, with a higher GAE lambda, after runs/4p-long-v2
version: 3
extends: hanabi/2p-polish
rules:
  players: 4
seed: 1
budget:
  steps: 13e6
start_from: runs/4p-long-v2

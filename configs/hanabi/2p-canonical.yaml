# The recipe of the pretrained agents on the observations of published ones, for 30 CPU-minutes
version: 3
extends: hanabi/3p-long-v2
rules:
  players: 2
encoding: canonical_v0
budget:
  seconds: 1800
network:
  kind: per_color

# Three small members with conventions of their own, for hanabi/partner-3p-v2 to train with
version: 3
extends: hanabi/population-3p
seed: 11
budget:
  steps: 11e6
population:
  size: 3
network:
  width: 64

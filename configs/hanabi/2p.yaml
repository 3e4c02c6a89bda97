# Two players, with a wider network and a longer run than hanabi/quick
version: 3
extends: hanabi/quick
budget:
  steps: 36e6
network:
  width: 192

# Off-Belief Learning, level 1
version: 3
extends: hanabi-small/ippo
off_belief:
  level: 1

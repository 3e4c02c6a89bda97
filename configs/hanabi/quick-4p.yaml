# Four players in a few minutes
# `hanalab list` recommends this config.
version: 3
extends: hanabi/quick-3p
rules:
  players: 4

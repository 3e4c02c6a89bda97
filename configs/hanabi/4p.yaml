# Four players
version: 3
extends: hanabi/3p
rules:
  players: 4

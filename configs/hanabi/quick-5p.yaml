# Five players in a few minutes
version: 3
extends: hanabi/quick-3p
rules:
  players: 5

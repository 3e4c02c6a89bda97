# Imitate recorded players; add clone.records=FILE
version: 3
game: hanabi
rules:
  players: 2
encoding: cards
seed: 0
budget:
  steps: 2e5
checkpoint:
  seconds: 60
network:
  kind: color_blind
  width: 256
  depth: 2
optimizer:
  muon: true
algorithm: clone
clone:
  records: []
  players: []
  held_out: 0.1
  minibatch: 1024

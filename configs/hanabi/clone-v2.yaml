# Imitate recorded players, with a memory of the game; add clone.records=FILE
version: 2
game: hanabi
rules:
  players: 2
encoding: rich_cards
seed: 0
budget:
  steps: 4e5
network:
  kind: per_card
  width: 128
  depth: 2
  memory: plain
optimizer:
  learning_rate: 2e-3
  muon_learning_rate: 0.005
  weight_decay: 0.1
algorithm: clone
clone:
  records: []
  players: []
  held_out: 0.1
  minibatch: 1024

# Imitate recorded players, with a memory of the game; add clone.records=FILE
# `hanalab list` recommends this config.
version: 3
extends: hanabi/clone
encoding: rich_cards
budget:
  steps: 4e5
network:
  kind: per_card
  width: 128
  memory: plain
optimizer:
  learning_rate: 2e-3
  muon_learning_rate: 0.005
  weight_decay: 0.1

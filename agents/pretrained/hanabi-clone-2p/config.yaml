device: cpu
precision: auto
threads: 1
version: 2
game: hanabi
rules:
  players: 2
  hand_size: 5
  colors: 5
  ranks: 5
  max_information_tokens: 8
  max_life_tokens: 3
  random_start_player: false
  extra_suit: none
  empty_hints: false
  discard_at_max_tokens: false
  token_on: five
  scoring: strict
  ending: last_round
  observation_type: card_knowledge
encoding: rich_cards
seed: 0
budget:
  steps: 400000
  seconds: null
checkpoint:
  seconds: 60.0
  snapshots: []
evaluation:
  games: 2000
  against: null
  every: null
  selection_games: 1000
network:
  kind: per_card
  sad: false
  width: 128
  depth: 2
  memory: plain
optimizer:
  learning_rate: 0.002
  muon: true
  muon_learning_rate: 0.005
  weight_decay: 0.1
  max_gradient_norm: 1.0
  schedule:
    start: 1.0
    end: 0.0
    after: 0.4
    until: 1.0
    geometric: false
algorithm: clone
clone:
  records:
  - hanabidata
  players:
  - Bob
  held_out: 0.1
  minibatch: 1024
losses: {}
rewards: {}
start_from: null
partners: []
other_play: false
off_belief:
  level: 0
  previous: null
  belief_share: 0.1
  samples: 16
  slips: 0.05

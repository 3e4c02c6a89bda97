device: cpu
precision: auto
threads: 1
version: 1
game: hanabi
rules:
  players: 2
  hand_size: 2
  colors: 1
  ranks: 5
  max_information_tokens: 3
  max_life_tokens: 1
  random_start_player: false
  extra_suit: none
  empty_hints: false
  discard_at_max_tokens: false
  token_on: five
  scoring: strict
  ending: last_round
  observation_type: card_knowledge
encoding: cards
seed: 0
budget:
  steps: 64
  seconds: null
checkpoint:
  seconds: 60.0
evaluation:
  games: 10
  against: null
network:
  kind: color_blind
  width: 4
  depth: 2
optimizer:
  learning_rate: 0.001
  muon: true
  muon_learning_rate: 0.01
  weight_decay: 0.02
  max_gradient_norm: 1.0
  schedule:
    start: 1.0
    end: 0.0
    after: 0.4
    until: 1.0
method: ppo
ppo:
  games: 2
  turns: 16
  minibatch: 2048
  epochs: 1
  clip: 0.2
  discount: 0.999
  trace: 0.9
  normalize_advantages: true
  entropy:
    start: 0.08
    end: 0.005
    after: 0.0
    until: 1.0
  value_weight: 0.25
  value_scale: 10.0
  privileged_critic: true
  guess_weight: 1.0
  bomb_cost:
    start: 0.0
    end: 0.5
    after: 0.15
    until: 0.65
clone:
  records: []
  players: []
  held_out: 0.1
  minibatch: 1024

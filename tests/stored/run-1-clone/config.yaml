device: cpu
precision: float32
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
  layer_norm: false
  memory: none
  sad: false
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
    geometric: false
method: clone
ppo:
  games: 1024
  turns: 16
  minibatch: 2048
  epochs: 1
  discount: 0.995
  trace: 0.8
  value_scale: 1.0
  guess_weight: 1.0
  bomb_cost:
    start: 1.0
    end: 1.0
    after: 0.0
    until: 1.0
    geometric: false
  clip: 0.2
  normalize_advantages: true
  entropy:
    start: 0.02
    end: 0.005
    after: 0.0
    until: 1.0
    geometric: false
  value_weight: 0.25
  privileged_critic: true
q:
  games: 1024
  turns: 16
  minibatch: 2048
  epochs: 1
  discount: 0.995
  trace: 0.8
  value_scale: 1.0
  guess_weight: 0.0
  bomb_cost:
    start: 1.0
    end: 1.0
    after: 0.0
    until: 1.0
    geometric: false
  vdn: false
  epsilon:
    start: 0.1
    end: 0.1
    after: 0.0
    until: 1.0
    geometric: false
  epsilon_spread: 0.0
clone:
  records:
  - games-1.jsonl
  players: []
  held_out: 0.1
  minibatch: 2
start_from: null
partners: []
other_play: false
off_belief:
  level: 0
  previous: null
  belief_share: 0.1
  samples: 16
  slips: 0.05

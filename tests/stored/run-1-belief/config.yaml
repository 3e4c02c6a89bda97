device: cpu
precision: float32
threads: 1
version: 1
game: matrix
rules:
  players: 2
encoding: one_hot
seed: 0
budget:
  steps: 8200
  seconds: null
checkpoint:
  seconds: 60.0
evaluation:
  games: 10
  against: null
network:
  kind: mlp
  width: 4
  depth: 1
  layer_norm: false
  memory: none
  sad: false
optimizer:
  learning_rate: 0.01
  muon: false
  muon_learning_rate: 0.01
  weight_decay: 0.02
  max_gradient_norm: 1.0
  schedule:
    start: 1.0
    end: 0.0
    after: 0.4
    until: 1.0
    geometric: false
method: ppo
ppo:
  games: 2
  turns: 2
  minibatch: 4
  epochs: 1
  discount: 1.0
  trace: 1.0
  value_scale: 10.0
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
  privileged_critic: false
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
  records: []
  players: []
  held_out: 0.1
  minibatch: 1024
start_from: null
partners: []
other_play: false
off_belief:
  level: 2
  previous: random
  belief_share: 0.1
  samples: 2
  slips: 0.05

device: cpu
precision: auto
threads: 1
version: 2
game: hanamikoji
rules:
  preset: full
  max_rounds: null
  players: 2
encoding: counts_and_legal
seed: 0
budget:
  steps: 32000000
  seconds: null
checkpoint:
  seconds: 60.0
  snapshots: []
evaluation:
  games: 10000
  against: pretrained/hanamikoji
  every: null
  selection_games: 1000
network:
  kind: afterstates
  sad: false
  width: 48
  depth: 2
  critic_width: 64
optimizer:
  learning_rate: 0.004
  muon: true
  muon_learning_rate: 0.008
  weight_decay: 0.02
  max_gradient_norm: 1.0
  schedule:
    start: 1.0
    end: 0.0
    after: 0.05
    until: 1.0
    geometric: false
algorithm: qpg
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
qpg:
  num_envs: 256
  num_steps: 24
  minibatch: 1024
  epochs: 1
  gamma: 1.0
  gae_lambda: 0.6
  value_scale: 1.0
  aux_coef: 0.0
  bomb_cost:
    start: 1.0
    end: 1.0
    after: 0.0
    until: 1.0
    geometric: false
  entropy:
    start: 0.03
    end: 0.006
    after: 0.0
    until: 1.0
    geometric: true
  candidates: 8
  temperature: 3.0
  epsilon:
    start: 0.2
    end: 0.05
    after: 0.0
    until: 1.0
    geometric: false
  value_weight: 1.0

device: cpu
precision: float32
threads: 1
cuda_graphs: true
compile: false
version: 3
game: matrix
rules:
  players: 2
encoding: one_hot
seed: 0
budget:
  steps: 32
  seconds: null
checkpoint:
  seconds: 60.0
  snapshots: []
evaluation:
  games: 10
  against: null
  every: null
  selection_games: 1000
network:
  kind: mlp
  sad: false
  width: 4
  depth: 1
  layer_norm: false
  memory: none
  head_only_inputs: true
optimizer:
  learning_rate: 0.01
  beta2: 0.99
  epsilon: 1.0e-08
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
algorithm: ppo
ppo:
  num_envs: 16
  num_steps: 2
  minibatch: 32
  epochs: 1
  gamma: 1.0
  gae_lambda: 1.0
  value_scale: 10.0
  aux_coef: 1.0
  bomb_cost:
    start: 1.0
    end: 1.0
    after: 0.0
    until: 1.0
    geometric: false
  clip: 0.1
  normalize_advantages: true
  advantage_filter: 0.0
  subsample: 1.0
  entropy:
    start: 0.02
    end: 0.005
    after: 0.0
    until: 1.0
    geometric: false
  value_weight: 0.25
  privileged_critic: true
  decentralized_critic: false
  target_kl: null
methods: {}
losses: {}
rewards: {}
start_from: null
partners: []
other_play: false
off_belief:
  level: 0
  previous: null
  belief: reweighted
  belief_share: 0.1
  samples: 16
  slips: 0.05

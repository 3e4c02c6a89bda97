device: cpu
precision: auto
threads: 1
cuda_graphs: true
compile: false
version: 3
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
  steps: 128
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
  kind: color_blind
  sad: false
  width: 4
  depth: 1
  layer_norm: false
  memory: plain
optimizer:
  learning_rate: 0.003
  beta2: 0.99
  epsilon: 1.0e-08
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
algorithm: ppo
ppo:
  num_envs: 8
  num_steps: 4
  minibatch: 32
  epochs: 1
  gamma: 0.995
  gae_lambda: 0.8
  value_scale: 1.0
  aux_coef: 1.0
  bomb_cost:
    start: 1.0
    end: 1.0
    after: 0.0
    until: 1.0
    geometric: false
  clip: 0.2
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
methods:
  comedi:
    alpha:
      start: 0.5
      end: 0.5
      after: 0.0
      until: 1.0
      geometric: false
    focus: 2.0
    cross_play: 0.2
    mixed_play: 0.3
losses: {}
rewards: {}
start_from: null
partners: []
population:
  size: 2
  frozen: []
episode:
  games: 1
other_play: false
off_belief:
  level: 0
  previous: null
  belief: reweighted
  belief_share: 0.1
  samples: 16
  slips: 0.05

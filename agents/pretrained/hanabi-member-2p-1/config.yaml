device: cpu
precision: auto
threads: null
cuda_graphs: true
compile: false
version: 3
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
seed: 2
budget:
  steps: 16000000
  seconds: null
checkpoint:
  seconds: 60.0
  snapshots: []
evaluation:
  games: 1000
  against: null
  every: null
  selection_games: 1000
network:
  kind: per_card
  sad: false
  width: 128
  depth: 2
  memory: none
optimizer:
  learning_rate: 0.002
  beta2: 0.99
  epsilon: 1.0e-08
  muon: true
  muon_learning_rate: 0.008
  weight_decay: 0.02
  max_gradient_norm: 1.0
  schedule:
    start: 1.0
    end: 0.0
    after: 0.2
    until: 1.0
    geometric: false
algorithm: ppo
ppo:
  num_envs: 1024
  num_steps: 16
  minibatch: 2048
  epochs: 1
  gamma: 0.999
  gae_lambda: 0.85
  value_scale: 10.0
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
  subsample: 0.3125
  entropy:
    start: 0.05
    end: 0.006
    after: 0.0
    until: 0.8
    geometric: true
  value_weight: 0.25
  privileged_critic: true
  decentralized_critic: false
  target_kl: null
methods:
  comedi:
    alpha:
      start: 0.6
      end: 0.6
      after: 0.0
      until: 1.0
      geometric: false
    focus: 2.0
    cross_play: 0.1
    mixed_play: 0.1
losses: {}
rewards: {}
start_from: null
partners: []
population:
  size: 4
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
earlier_stages:
- device: cpu
  precision: auto
  threads: null
  cuda_graphs: true
  compile: false
  version: 3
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
  seed: 1
  budget:
    steps: 36000000
    seconds: null
  checkpoint:
    seconds: 60.0
    snapshots: []
  evaluation:
    games: 1000
    against: null
    every: null
    selection_games: 1000
  network:
    kind: per_card
    sad: false
    width: 128
    depth: 2
    memory: none
  optimizer:
    learning_rate: 0.004
    beta2: 0.99
    epsilon: 1.0e-08
    muon: true
    muon_learning_rate: 0.015
    weight_decay: 0.02
    max_gradient_norm: 1.0
    schedule:
      start: 1.0
      end: 0.0
      after: 0.2
      until: 1.0
      geometric: false
  algorithm: ppo
  ppo:
    num_envs: 1024
    num_steps: 16
    minibatch: 2048
    epochs: 1
    gamma: 0.999
    gae_lambda: 0.85
    value_scale: 10.0
    aux_coef: 1.0
    bomb_cost:
      start: 0.0
      end: 1.0
      after: 0.15
      until: 0.9
      geometric: false
    clip: 0.2
    normalize_advantages: true
    advantage_filter: 0.0
    subsample: 0.3125
    entropy:
      start: 0.08
      end: 0.008
      after: 0.0
      until: 0.7
      geometric: true
    value_weight: 0.25
    privileged_critic: true
    decentralized_critic: false
    target_kl: null
  methods:
    comedi:
      alpha:
        start: 2.5
        end: 2.5
        after: 0.0
        until: 1.0
        geometric: false
      focus: 2.0
      cross_play: 0.1
      mixed_play: 0.1
  losses: {}
  rewards: {}
  start_from: null
  partners: []
  population:
    size: 4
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

device: cpu
precision: float32
threads: 1
version: 2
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
  every: 32
  selection_games: 10
network:
  kind: color_blind
  sad: false
  width: 4
  depth: 2
  layer_norm: false
  memory: none
optimizer:
  learning_rate: 0.003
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
  num_envs: 2
  num_steps: 16
  minibatch: 16
  epochs: 1
  gamma: 0.999
  gae_lambda: 0.9
  value_scale: 10.0
  aux_coef: 1.0
  bomb_cost:
    start: 0.0
    end: 0.5
    after: 0.15
    until: 0.65
    geometric: false
  clip: 0.2
  normalize_advantages: true
  entropy:
    start: 0.1
    end: 0.002
    after: 0.0
    until: 1.0
    geometric: false
  value_weight: 0.25
  privileged_critic: true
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

device: cpu
precision: auto
threads: null
cuda_graphs: true
compile: false
version: 3
game: hanabi
rules:
  players: 3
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
seed: 3
budget:
  steps: 16000000
  seconds: null
checkpoint:
  seconds: 60.0
  snapshots: []
evaluation:
  games: 2500
  against:
  - believer
  - casual
  - hgroup
  - piers
  - self
  every: null
  selection_games: 1000
network:
  kind: per_card
  sad: false
  width: 192
  depth: 2
  memory: plain
optimizer:
  learning_rate: 0.0007
  beta2: 0.99
  epsilon: 1.0e-08
  muon: true
  muon_learning_rate: 0.0022
  weight_decay: 0.02
  max_gradient_norm: 1.0
  schedule:
    start: 1.0
    end: 0.0
    after: 0.1
    until: 1.0
    geometric: false
algorithm: ppo
ppo:
  num_envs: 1024
  num_steps: 32
  minibatch: 4096
  epochs: 1
  gamma: 0.999
  gae_lambda: 0.92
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
  subsample: 1.0
  entropy:
    start: 0.012
    end: 0.003
    after: 0.0
    until: 1.0
    geometric: true
  value_weight: 0.25
  privileged_critic: true
  decentralized_critic: false
  target_kl: null
methods: {}
losses: {}
rewards: {}
start_from: null
partners:
- believer,alike=true,weight=4
- believer,doubts=never,deduces=false,chatter=99,careful=true,eager=false,alike=true,weight=4
- believer
- runs/strangers-3p,weight=3
- casual,alike=true,weight=2.5
- casual,seats=1
- hgroup
- piers
- self,weight=1.5
population:
  size: 1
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
    players: 3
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
    steps: 14000000
    seconds: null
  checkpoint:
    seconds: 60.0
    snapshots: []
  evaluation:
    games: 2500
    against:
    - believer
    - casual
    - hgroup
    - piers
    - self
    every: null
    selection_games: 1000
  network:
    kind: per_card
    sad: false
    width: 192
    depth: 2
    memory: plain
  optimizer:
    learning_rate: 0.0015
    beta2: 0.99
    epsilon: 1.0e-08
    muon: true
    muon_learning_rate: 0.005
    weight_decay: 0.02
    max_gradient_norm: 1.0
    schedule:
      start: 1.0
      end: 0.0
      after: 0.3
      until: 1.0
      geometric: false
  algorithm: ppo
  ppo:
    num_envs: 1024
    num_steps: 32
    minibatch: 4096
    epochs: 1
    gamma: 0.999
    gae_lambda: 0.88
    value_scale: 10.0
    aux_coef: 1.0
    bomb_cost:
      start: 0.6
      end: 1.0
      after: 0.0
      until: 0.4
      geometric: false
    clip: 0.2
    normalize_advantages: true
    advantage_filter: 0.0
    subsample: 1.0
    entropy:
      start: 0.04
      end: 0.005
      after: 0.0
      until: 1.0
      geometric: true
    value_weight: 0.25
    privileged_critic: true
    decentralized_critic: false
    target_kl: null
  methods: {}
  losses: {}
  rewards: {}
  start_from: pretrained/hanabi-partner-3p
  partners:
  - believer,weight=6
  - believer,seats=1
  - runs/strangers-3p,weight=3.5
  - casual,weight=2
  - casual,seats=1
  - hgroup
  - piers
  - iggi,weight=0.5
  - self,weight=1.5
  population:
    size: 1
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
- device: cpu
  precision: auto
  threads: null
  cuda_graphs: true
  compile: false
  version: 3
  game: hanabi
  rules:
    players: 3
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
    steps: 30000000
    seconds: null
  checkpoint:
    seconds: 60.0
    snapshots: []
  evaluation:
    games: 2500
    against:
    - believer
    - casual
    - hgroup
    - piers
    - self
    every: null
    selection_games: 1000
  network:
    kind: per_card
    sad: false
    width: 192
    depth: 2
    memory: plain
  optimizer:
    learning_rate: 0.0012
    beta2: 0.99
    epsilon: 1.0e-08
    muon: true
    muon_learning_rate: 0.004
    weight_decay: 0.02
    max_gradient_norm: 1.0
    schedule:
      start: 1.0
      end: 0.3
      after: 0.1
      until: 1.0
      geometric: false
  algorithm: ppo
  ppo:
    num_envs: 1024
    num_steps: 32
    minibatch: 4096
    epochs: 1
    gamma: 0.999
    gae_lambda: 0.88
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
    subsample: 1.0
    entropy:
      start: 0.025
      end: 0.01
      after: 0.0
      until: 1.0
      geometric: true
    value_weight: 0.25
    privileged_critic: true
    decentralized_critic: false
    target_kl: null
  methods: {}
  losses: {}
  rewards: {}
  start_from: null
  partners:
  - believer,alike=true,weight=7
  - believer
  - runs/strangers-3p,weight=3
  - casual,alike=true,weight=2.5
  - casual,seats=1
  - hgroup
  - piers
  - iggi,weight=0.5
  - self,weight=1.5
  population:
    size: 1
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

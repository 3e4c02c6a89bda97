# For `hanalab reproduce`: a grounded policy that any run finds, and a level of reasoning above it
version: 1
title: Off-Belief Learning (Hu et al. 2021)

laptop:
  note: Hanabi here is the small game, whose best score is 10.
  config: hanabi-small/off-belief
  seeds: 3
  crossplay: 5000
  arms:
    level-1: {}
    level-2:
      set: {off_belief: {level: 2, previous: $level-1}, start_from: $level-1}

workstation:
  note: >
    The full game. These depart from the paper, to save steps: PPO with Muon in the place of R2D2;
    hand-made features and a colour-blind network in the place of an LSTM; and a belief that
    reweighs deals, without memory.
  config: hanabi/off-belief
  seeds: 3
  crossplay: 5000
  arms:
    level-1: {}
    level-2:
      set: {off_belief: {level: 2, previous: $level-1}, start_from: $level-1, ppo.bomb_cost: 1}
  findings:
    - claim: Level 1 scores at least 19
      check: level-1.self_play >= 19
    - claim: Its cross-play is within 0.3 of its self-play
      check: [level-1.gap < 0.3, level-1.gap > -0.3]
    - claim: Level 2 scores at least a point more
      check: level-2.self_play >= level-1.self_play + 1
    - claim: It does so with strangers too
      check: level-2.cross_play >= level-1.cross_play + 1

paper:
  note: >
    not run by this project. The learner, network, observation and settings are those of the
    authors' code. These depart from it: acting and learning take turns, at a ratio of our choosing;
    both seats of a game are replayed together; epsilon comes from a range and not from 80 values in
    it; level 1's belief is exact and not learnt; the later belief model has a one-layer LSTM and a
    feed-forward decoder, and learns from fresh games; a game that is cut at 80 moves keeps its points,
    where the authors' loses them; and the budget.
  config: hanabi-small/r2d2
  seeds: 5
  crossplay: 5000
  set:
    rules.preset: full
    encoding: canonical_v0
    budget.steps: 6.5e9
    network: {kind: public_lstm, width: 512, lstm_layers: 2}
    optimizer:
      learning_rate: 6.25e-5
      beta2: 0.999
      epsilon: 1.5e-5
      max_gradient_norm: 5
      muon: false
      schedule: 1
    r2d2:
      num_envs: 640
      gradient_steps: 10
      batch_size: 64  # The authors count a game once for each seat.
      capacity: 50000
      learning_starts: 5000
      target_period: 2500
      max_moves: 80
      value_scale: 1
      bomb_cost: 1
      epsilon: 0.1
      epsilon_spread: 7
      vdn: false
    off_belief.belief: autoregressive
  arms:
    level-1:
      set: {off_belief.level: 1}
    level-2:
      set: {off_belief: {level: 2, previous: $level-1}, start_from: $level-1}
    level-3:
      set: {off_belief: {level: 3, previous: $level-2}, start_from: $level-2}
    level-4:
      set: {off_belief: {level: 4, previous: $level-3}, start_from: $level-3}

published:
  - name: Level 1
    self_play: 20.92
    cross_play: 20.90
    source: facebookresearch/off-belief-learning, pyhanabi/README.md
    confirmed: true
  - name: Level 4
    self_play: 24.10
    cross_play: 23.76
    source: arXiv 2103.04000
    confirmed: false

findings:
  - claim: Level 1's cross-play is within 0.3 of its self-play
    check: [level-1.gap <= 0.3, level-1.gap >= -0.3]
  - claim: Level 2 scores higher
    check: level-2.self_play > level-1.self_play
  - claim: It does so with strangers too
    check: level-2.cross_play > level-1.cross_play

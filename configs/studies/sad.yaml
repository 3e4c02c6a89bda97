# For `hanalab reproduce`: Q-learning alone, as a team, and with the greedy move shown to partners
version: 1
title: The Simplified Action Decoder (Hu and Foerster 2020)

laptop:
  note: >
    Hanabi here is the small game, whose best score is 10. SAD builds on VDN there, and on tabular
    IQL in the matrix game.
  config: hanabi-small/iql
  seeds: 3
  crossplay: 0
  arms:
    iql: {}
    vdn: {config: hanabi-small/vdn}
    sad: {config: hanabi-small/sad}
    sad-aux: {config: hanabi-small/sad-aux}
    matrix-iql: {config: toy/matrix-q, seeds: 3}
    matrix-sad: {config: toy/matrix-q, seeds: 3, set: {network.sad: true}}

workstation:
  note: >
    The full game, with R2D2. These depart from the paper, to save steps: hand-made features in the
    place of an LSTM; Muon; the auxiliary task in every arm; a small buffer, a shorter horizon and
    more exploration; and in training, the last life costs no points. The greedy move is shown
    without its outcome.
  config: hanabi/r2d2
  seeds: 3
  crossplay: 0
  arms:
    iql:
      set: {r2d2.vdn: false}
    vdn: {}
    sad:
      set: {network.sad: true}
  findings:
    - claim: VDN beats IQL
      check: vdn.self_play > iql.self_play
    - claim: SAD beats VDN
      check: sad.self_play > vdn.self_play
    - claim: SAD beats IQL
      check: sad.self_play > iql.self_play

paper:
  note: >
    not run by this project. The learner, network, observation and settings are those of the
    authors' code. These depart from it: acting and learning take turns, at a ratio of our choosing;
    under IQL both seats of a game are replayed together; epsilon comes from a range and not from 80
    values in it; the greedy move is shown without its outcome; a game that is cut at 80 moves keeps
    its points, where the authors' loses them; and the budget.
  config: hanabi-small/r2d2
  seeds: 13
  crossplay: 0
  set:
    rules.preset: full
    encoding: canonical_v0
    budget.steps: 10e9
    network: {kind: lstm, width: 512, lstm_layers: 2}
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
      capacity: 65536
      learning_starts: 5000
      target_period: 2500
      max_moves: 80
      value_scale: 1
      bomb_cost: 1
      epsilon: 0.1
      epsilon_spread: 7
  arms:
    iql:
      set: {r2d2.vdn: false}
    vdn: {}
    sad:
      set: {network.sad: true}
    sad-aux:
      set: {network.sad: true, losses.own_hand.coef: 0.25}
    matrix-iql: {config: toy/matrix-q, seeds: 100}
    matrix-sad: {config: toy/matrix-q, seeds: 100, set: {network.sad: true}}

published:
  - name: SAD, the best seed
    self_play: 24.01
    source: arXiv 1912.02288
    confirmed: false
  - name: SAD
    self_play: 23.98
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true
  - name: SAD + AUX
    self_play: 24.10
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true

findings:
  - claim: VDN beats IQL
    check: vdn.self_play > iql.self_play
  - claim: SAD beats VDN
    check: sad.self_play > vdn.self_play
  - claim: The auxiliary task helps SAD
    check: sad-aux.self_play > sad.self_play
  - claim: SAD finds the matrix game's optimum of 10
    check: matrix-sad.self_play >= 10
  - claim: It beats IQL there
    check: matrix-sad.self_play > matrix-iql.self_play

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

paper:
  note: >
    not run by this project. The width, learning rate, discount, range of epsilon and strict scoring
    are those of the authors' code. These depart from it: PQN in the place of R2D2, a one-layer
    LSTM, raw card knowledge in the place of V0 beliefs, Adam's epsilon and beta 2, an epsilon fixed
    for each row of the batch, the form and weight of the auxiliary loss, a greedy move shown
    without its outcome, and the budget.
  config: hanabi-small/iql
  seeds: 13
  crossplay: 0
  set:
    rules.preset: full
    budget.steps: 10e9
    network: {width: 512, memory: plain}
    optimizer: {learning_rate: 6.25e-5, muon: false, max_gradient_norm: 5, schedule: 1}
    q: {games: 6400, turns: 80, minibatch: 10240, discount: 0.999, value_scale: 10, bomb_cost: 1}
    q.epsilon: 0.1
    q.epsilon_spread: 7
  arms:
    iql: {}
    vdn:
      set: {q.vdn: true}
    sad:
      set: {q.vdn: true, network.sad: true}
    sad-aux:
      set: {q.vdn: true, network.sad: true, q.guess_weight: 1}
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

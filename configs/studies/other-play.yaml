# For `hanalab reproduce`: do independent runs agree once the colours' names are hidden from them?
version: 1
title: Other-Play (Hu et al. 2020)

laptop:
  note: >
    Hanabi here is the small game with five colours, two ranks and hands of three, so its best score
    is still 10. With two colours, independent runs do not collapse. Levers pay in tenths.
  config: hanabi-small/mappo
  seeds: 5
  set:
    rules: {colors: 5, ranks: 2, hand_size: 3}
    budget.steps: 2e6
    ppo.entropy: {start: 0.03, end: 0.005}
  arms:
    self-play: {}
    other-play:
      set: {other_play: true}
    levers-self-play: {config: toy/levers-q, seeds: 3}
    levers-other-play: {config: toy/levers-q, seeds: 3, set: {other_play: true}}

workstation:
  note: >
    The full game. These depart from the paper, to save steps: PPO with Muon and an auxiliary head
    in the place of SAD, and hand-made features in the place of an LSTM. The network shares its
    weights between the colours, and besides has inputs and a score for each of them.
  config: hanabi/zero-shot
  seeds: 3
  crossplay: 2000
  set:
    encoding: named_cards
    budget.steps: 16e6
    network.width: 96
    optimizer: {learning_rate: 4e-3, muon_learning_rate: 0.015}
    ppo: {minibatch: 1024, subsample: 0.3125, entropy: {start: 0.04, end: 0.005}}
  arms:
    self-play: {}
    other-play:
      set: {other_play: true}
  findings:
    - claim: Independent runs lose at least 5 points in cross-play
      check: self-play.gap >= 5
    - claim: Other-Play wins at least half of that back
      check: other-play.gap <= 0.5 * self-play.gap

paper:
  note: >
    not run by this project. It is SAD as in the paper size of the study sad, with the
    departures that its report lists, and with the paper's number of seeds.
  config: hanabi-small/r2d2
  seeds: 12
  set:
    rules.preset: full
    encoding: canonical_v0
    budget.steps: 10e9
    network: {kind: lstm, width: 512, lstm_layers: 2, sad: true}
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
    self-play: {}
    other-play:
      set: {other_play: true}
    aux:
      set: {losses.own_hand.coef: 0.25}
    aux-other-play:
      set: {losses.own_hand.coef: 0.25, other_play: true}
    levers-self-play: {config: toy/levers-q, seeds: 30}
    levers-other-play: {config: toy/levers-q, seeds: 30, set: {other_play: true}}

published:
  - name: SAD
    self_play: 23.98
    cross_play: 2.53
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true
  - name: SAD + Other-Play
    self_play: 23.93
    cross_play: 15.28
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true
  - name: SAD + AUX
    self_play: 24.10
    cross_play: 17.63
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true
  - name: SAD + AUX + Other-Play
    self_play: 24.06
    cross_play: 22.12
    source: facebookresearch/hanabi_SAD, models/op_raw_data.txt
    confirmed: true
  - name: Other-Play
    game: levers
    self_play: 9
    cross_play: 9
    source: arXiv 2003.02979
    confirmed: false

findings:
  - claim: Independent runs collapse in cross-play, by more than 2 points
    check: self-play.gap > 2
  - claim: Other-Play narrows the gap
    check: other-play.gap < self-play.gap
  - claim: Independent runs pull different levers
    check: levers-self-play.gap > 5
  - claim: Other-Play picks the one distinct lever, which pays 9
    check: [levers-other-play.cross_play >= 9, levers-other-play.self_play <= 9]

version: 2
budget: {steps: 64}
method: q
q: {games: 4, turns: 5, discount: 0.5, trace: 0, guess_weight: 2}
partners: [search:piers,budget=1000,endgame=0, iggi]
evaluation:
  against: [hgroup,level=1, self]

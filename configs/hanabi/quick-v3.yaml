# Over 24 points with two players, in a few minutes
# `hanalab list` recommends this config first.
version: 3
extends: hanabi/quick-v2
losses:
  newest_discard:
    coef: {start: 0.3, end: 0, after: 0.1, until: 0.25}

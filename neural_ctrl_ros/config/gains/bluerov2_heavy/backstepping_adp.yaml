# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: backstepping_adp
gains:
  preview: 0.197
  position.q_rate: 1.94
  position.q_error: 31.2
  position.bandwidth: 4.05
  position.smoothing: 1.04
  position.k1: 2.29
  heading.q_rate: 11.6
  heading.q_error: 11.1
  heading.bandwidth: 7.37
  heading.smoothing: 1.89
  heading.max_trim: 25.0
  heading.k1: 1.56
  discount: 0.292

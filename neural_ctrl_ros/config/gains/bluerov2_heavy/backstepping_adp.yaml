# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: backstepping_adp
gains:
  preview: 0.18
  position.q_rate: 1.33
  position.q_error: 45.6
  position.bandwidth: 5.24
  position.smoothing: 0.597
  position.k1: 3.49
  heading.q_rate: 13.1
  heading.q_error: 4.05
  heading.bandwidth: 11.2
  heading.smoothing: 1.8
  heading.max_trim: 25.0
  heading.k1: 1.26
  discount: 0.403

# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: adp
gains:
  preview: 0.266
  position.q_rate: 3.17
  position.q_error: 35.4
  position.bandwidth: 4.24
  position.smoothing: 1.89
  heading.q_rate: 15.0
  heading.q_error: 38.7
  heading.bandwidth: 4.81
  heading.smoothing: 2.26
  heading.max_trim: 25.0
  discount: 0.191

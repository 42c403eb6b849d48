# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: dncs
gains:
  preview: 0.148
  position.k1: 5.48
  position.k2: 3.49
  position.k_id1: 4.07
  position.k_id2: 9.29
  position.rate: 45.7
  position.mix: 0.394
  position.drag_rate: 0.0592
  position.gain_rate: 4.4
  heading.k1: 5.69
  heading.k2: 4.9
  heading.k_id1: 11.4
  heading.k_id2: 22.6
  heading.rate: 41.1
  heading.mix: 0.564
  heading.drag_rate: 0.027
  heading.gain_rate: 1.03

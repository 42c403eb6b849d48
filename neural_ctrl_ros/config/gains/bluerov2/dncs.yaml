# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: dncs
gains:
  preview: 0.153
  position.k1: 4.61
  position.k2: 3.26
  position.k_id1: 3.92
  position.k_id2: 9.76
  position.rate: 33.9
  position.mix: 0.516
  position.drag_rate: 0.0322
  position.gain_rate: 17.5
  heading.k1: 8.26
  heading.k2: 4.33
  heading.k_id1: 7.68
  heading.k_id2: 28.6
  heading.rate: 29.6
  heading.mix: 0.499
  heading.drag_rate: 0.0368
  heading.gain_rate: 1.64

# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: pid
gains:
  preview: 0.268
  position.kp: 6.6
  position.kd: 2.9
  position.smoothing: 1.96
  position.ki: 3.5
  heading.kp: 7.32
  heading.kd: 6.11
  heading.smoothing: 3.15
  heading.max_trim: 25.0
  heading.ki: 13.1
  heading.max_integrated: 1.0

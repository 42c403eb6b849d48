# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: pid
gains:
  preview: 0.203
  position.kp: 5.85
  position.kd: 3.36
  position.smoothing: 0.9
  position.ki: 3.82
  position.max_integrated: 0.5
  heading.kp: 10.8
  heading.kd: 6.31
  heading.smoothing: 3.11
  heading.ki: 12.4

# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: pid_dob
gains:
  preview: 0.173
  position.kp: 7.12
  position.kd: 2.77
  position.smoothing: 0.488
  position.bandwidth: 1.13
  heading.kp: 5.01
  heading.kd: 4.68
  heading.smoothing: 1.96
  heading.bandwidth: 1.55

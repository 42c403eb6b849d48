# Milder than what neural-ctrl tune finds, which fails the tests of a snag or of other drag.
format: 1
controller: self_tuned_pd
gains:
  preview: 0.22
  position.kp: 5.0
  position.kd: 2.6
  position.rate: 100.0
  position.max_kp_scale: 1.4
  position.max_kd_scale: 1.15
  position.smoothing: 2.0
  heading.kp: 5.0
  heading.kd: 3.0
  heading.rate: 20.0
  heading.max_kp_scale: 1.7
  heading.max_kd_scale: 1.3
  heading.smoothing: 2.0

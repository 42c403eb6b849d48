# Chosen from a small grid: neural-ctrl tune finds no gains that keep its rules on this vehicle.
format: 1
controller: self_tuned_pd
gains:
  preview: 0.22
  position.kp: 5.0
  position.kd: 3.5
  position.rate: 100.0
  position.max_kp_scale: 1.3
  position.max_kd_scale: 1.15
  position.smoothing: 2.0
  heading.kp: 6.0
  heading.kd: 5.0
  heading.rate: 20.0
  heading.max_kp_scale: 1.7
  heading.max_kd_scale: 1.3
  heading.smoothing: 2.0
  integral_time: 3.0

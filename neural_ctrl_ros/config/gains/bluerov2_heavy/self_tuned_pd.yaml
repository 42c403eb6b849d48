# neural-ctrl tune --vehicle bluerov2_heavy --controller self_tuned_pd --budget 20 --seed 0 --out self_tuned_pd.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 115.5 mm, 6.95 deg; in the worst scenario 1.08% jitter, and 1.02 times the error with 40 ms more delay
# Tuned: 105.3 mm, 6.47 deg; in the worst scenario 1.15% jitter, and 1.04 times the error with 40 ms more delay
format: 1
controller: self_tuned_pd
gains:
  preview: 0.3347
  position.kp: 7.451
  position.kd: 3.103
  position.rate: 425.9
  position.max_kp_scale: 1.642
  position.max_kd_scale: 1.36
  position.smoothing: 2.118
  heading.kp: 4.491
  heading.kd: 2.566
  heading.rate: 4.036
  heading.max_kp_scale: 2.235
  heading.max_kd_scale: 1.846
  heading.smoothing: 3.306

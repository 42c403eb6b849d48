# neural-ctrl tune --vehicle bluerov2 --controller self_tuned_pd --budget 50 --seed 0 --out self_tuned_pd.yaml
# Validated in simulation, on seeds 80 to 85.
# Start: 28.7 mm, 3.74 deg; in the worst scenario 1.28% jitter, and 21.33 times the error with 40 ms more delay; breaks a rule: it fails with 40 ms more delay (rov_poor_navigation, seed 82)
# Tuned: 33.5 mm, 6.58 deg; in the worst scenario 1.31% jitter, and 1.07 times the error with 40 ms more delay
format: 1
controller: self_tuned_pd
gains:
  preview: 0.198
  position.kp: 3.537
  position.kd: 3.707
  position.rate: 26.3
  position.max_kp_scale: 1.534
  position.max_kd_scale: 1.007
  position.smoothing: 4.382
  heading.kp: 3.326
  heading.kd: 5.298
  heading.rate: 17.31
  heading.max_kp_scale: 2.813
  heading.max_kd_scale: 1.288
  heading.smoothing: 0.3148
  integral_time: 2.434

# neural-ctrl tune --vehicle bluerov2 --controller self_tuned_pd --budget 20 --seed 0 --out self_tuned_pd.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 46.1 mm, 4.55 deg; in the worst scenario 1.26% jitter, and 1.03 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: self_tuned_pd
gains:
  preview: 0.22
  position.kp: 4.0
  position.kd: 2.8
  position.rate: 20.0
  position.max_kp_scale: 1.7
  position.max_kd_scale: 1.3
  position.smoothing: 2.0
  heading.kp: 9.0
  heading.kd: 4.5
  heading.rate: 20.0
  heading.max_kp_scale: 1.7
  heading.max_kd_scale: 1.3
  heading.smoothing: 2.0

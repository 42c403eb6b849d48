# neural-ctrl tune --vehicle x500 --controller pid_dob --budget 40 --seed 0 --out pid_dob.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 71.5 mm, 0.17 deg; in the worst scenario 1.30% jitter, and 1.31 times the error with 40 ms more delay
# Tuned: 64.3 mm, 0.17 deg; in the worst scenario 1.32% jitter, and 1.37 times the error with 40 ms more delay
format: 1
controller: pid_dob
gains:
  preview: 0.1589
  scale_thrust: true
  position.kp: 5.98
  position.kd: 2.909
  position.smoothing: 12.91
  position.max_trim: 15.0
  position.bandwidth: 0.7814

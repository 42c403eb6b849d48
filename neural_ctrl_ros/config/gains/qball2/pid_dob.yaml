# neural-ctrl tune --vehicle qball2 --controller pid_dob --budget 40 --seed 0 --out pid_dob.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 72.7 mm, 0.17 deg; in the worst scenario 1.21% jitter, and 1.18 times the error with 40 ms more delay
# Tuned: 55.3 mm, 0.18 deg; in the worst scenario 1.39% jitter, and 1.19 times the error with 40 ms more delay
format: 1
controller: pid_dob
gains:
  preview: 0.1616
  scale_thrust: true
  position.kp: 6.746
  position.kd: 3.465
  position.smoothing: 10.49
  position.max_trim: 15.0
  position.bandwidth: 0.7154

# neural-ctrl tune --vehicle bluerov2 --controller pid --budget 40 --seed 0 --out pid.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 25.5 mm, 4.00 deg; in the worst scenario 1.10% jitter, and 21.35 times the error with 40 ms more delay; breaks a rule: it fails with 40 ms more delay (rov_poor_navigation, seed 82)
# Tuned: 26.7 mm, 3.99 deg; in the worst scenario 1.24% jitter, and 1.12 times the error with 40 ms more delay
format: 1
controller: pid
gains:
  preview: 0.1939
  position.kp: 5.534
  position.kd: 3.51
  position.smoothing: 1.12
  position.ki: 4.354
  position.max_integrated: 0.5
  heading.kp: 10.14
  heading.kd: 7.145
  heading.smoothing: 3.953
  heading.ki: 14.78

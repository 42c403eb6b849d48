# neural-ctrl tune --vehicle bluerov2_heavy --controller pid --budget 40 --seed 0 --out pid.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 74.8 mm, 2.53 deg; in the worst scenario 16.09% jitter, and 21.63 times the error with 40 ms more delay; breaks a rule: it fails with 40 ms more delay (rov_poor_navigation, seed 82)
# Tuned: 55.5 mm, 4.07 deg; in the worst scenario 1.09% jitter, and 1.12 times the error with 40 ms more delay
format: 1
controller: pid
gains:
  preview: 0.3052
  position.kp: 10.06
  position.kd: 1.903
  position.smoothing: 3.224
  position.ki: 5.276
  heading.kp: 4.988
  heading.kd: 6.741
  heading.smoothing: 7.33
  heading.max_trim: 25.0
  heading.ki: 11.66
  heading.max_integrated: 1.0

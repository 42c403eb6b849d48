# neural-ctrl tune --vehicle bluerov2_heavy --controller pid_dob --budget 40 --seed 0 --out pid_dob.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 63.1 mm, 2.61 deg; in the worst scenario 16.14% jitter, and 21.66 times the error with 40 ms more delay; breaks a rule: it fails with 40 ms more delay (rov_tether, seed 82)
# Tuned: 50.7 mm, 5.89 deg; in the worst scenario 1.05% jitter, and 1.09 times the error with 40 ms more delay
format: 1
controller: pid_dob
gains:
  preview: 0.2255
  position.kp: 8.447
  position.kd: 2.386
  position.smoothing: 0.3328
  position.bandwidth: 1.19
  heading.kp: 2.102
  heading.kd: 5.019
  heading.smoothing: 1.883
  heading.bandwidth: 0.965

# neural-ctrl tune --vehicle bluerov2 --controller pid_dob --budget 40 --seed 0 --out pid_dob.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 24.2 mm, 3.17 deg; in the worst scenario 1.23% jitter, and 1.16 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: pid_dob
gains:
  preview: 0.15
  position.kp: 6.0
  position.kd: 2.8
  position.smoothing: 0.9
  position.bandwidth: 0.7
  heading.kp: 11.0
  heading.kd: 6.0
  heading.smoothing: 2.0
  heading.bandwidth: 1.5

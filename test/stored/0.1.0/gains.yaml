# neural-ctrl tune --vehicle bluerov2 --controller pid --scenarios rov_helix --budget 1 --seed 0 --out gains.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 8.5 mm, 1.33 deg; in the worst scenario 1.15% jitter, and 1.04 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: pid
gains:
  preview: 0.203
  position.kp: 5.85
  position.kd: 3.36
  position.smoothing: 0.9
  position.ki: 3.82
  position.max_integrated: 0.5
  heading.kp: 10.8
  heading.kd: 6.31
  heading.smoothing: 3.11
  heading.ki: 12.4

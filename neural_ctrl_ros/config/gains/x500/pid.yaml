# neural-ctrl tune --vehicle x500 --controller pid --budget 40 --seed 0 --out pid.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 77.8 mm, 0.16 deg; in the worst scenario 1.21% jitter, and 1.20 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: pid
gains:
  preview: 0.17
  scale_thrust: true
  position.kp: 5.4
  position.kd: 3.4
  position.smoothing: 10.0
  position.max_trim: 15.0
  position.ki: 3.0
  position.max_integrated: 1.0

# neural-ctrl tune --vehicle qball2 --controller pid --budget 40 --seed 0 --out pid.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 78.8 mm, 0.16 deg; in the worst scenario 1.13% jitter, and 1.12 times the error with 40 ms more delay
# Tuned: 69.1 mm, 0.17 deg; in the worst scenario 1.21% jitter, and 1.20 times the error with 40 ms more delay
format: 1
controller: pid
gains:
  preview: 0.1539
  scale_thrust: true
  position.kp: 5.95
  position.kd: 3.659
  position.smoothing: 26.03
  position.max_trim: 15.0
  position.ki: 2.882
  position.max_integrated: 1.0

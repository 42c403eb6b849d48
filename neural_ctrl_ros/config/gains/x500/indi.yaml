# neural-ctrl tune --vehicle x500 --controller indi --budget 40 --seed 0 --out indi.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 38.8 mm, 0.22 deg; in the worst scenario 0.99% jitter, and 1.65 times the error with 40 ms more delay
# Tuned: 26.4 mm, 0.24 deg; in the worst scenario 1.16% jitter, and 1.57 times the error with 40 ms more delay
format: 1
controller: indi
gains:
  preview: 0.1745
  scale_thrust: true
  position.kp: 13.03
  position.kd: 4.265
  position.smoothing: 1.834
  position.max_trim: 15.0
  position.lead: 0.1539
  position.bandwidth: 8.563
  position.damping: 0.4357
  position.filtering: 0.652

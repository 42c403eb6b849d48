# neural-ctrl tune --vehicle qball2 --controller indi --budget 40 --seed 0 --out indi.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 36.2 mm, 0.24 deg; in the worst scenario 0.88% jitter, and 1.19 times the error with 40 ms more delay
# Tuned: 29.0 mm, 0.24 deg; in the worst scenario 1.25% jitter, and 1.37 times the error with 40 ms more delay
format: 1
controller: indi
gains:
  preview: 0.185
  scale_thrust: true
  position.kp: 5.846
  position.kd: 4.26
  position.smoothing: 25.98
  position.max_trim: 15.0
  position.lead: 0.0314
  position.bandwidth: 16.0
  position.damping: 0.4658
  position.filtering: 0.9479

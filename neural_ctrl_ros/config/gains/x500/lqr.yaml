# neural-ctrl tune --vehicle x500 --controller lqr --budget 40 --seed 0 --out lqr.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 49.3 mm, 0.19 deg; in the worst scenario 1.26% jitter, and 1.55 times the error with 40 ms more delay
# Tuned: 32.6 mm, 0.23 deg; in the worst scenario 1.16% jitter, and 1.56 times the error with 40 ms more delay
format: 1
controller: lqr
gains:
  preview: 0.186
  scale_thrust: true
  position.frequency: 2.909
  position.rate_cost: 0.12
  position.observer: 12.0
  position.agility: 1.068
  position.smoothing: 9.516
  position.max_trim: 15.0

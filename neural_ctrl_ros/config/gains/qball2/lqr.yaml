# neural-ctrl tune --vehicle qball2 --controller lqr --budget 40 --seed 0 --out lqr.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 50.1 mm, 0.22 deg; in the worst scenario 1.27% jitter, and 1.28 times the error with 40 ms more delay
# Tuned: 34.0 mm, 0.30 deg; in the worst scenario 1.26% jitter, and 1.28 times the error with 40 ms more delay
format: 1
controller: lqr
gains:
  preview: 0.1928
  scale_thrust: true
  position.frequency: 2.719
  position.rate_cost: 0.254
  position.observer: 12.69
  position.agility: 1.089
  position.smoothing: 12.42
  position.max_trim: 15.0

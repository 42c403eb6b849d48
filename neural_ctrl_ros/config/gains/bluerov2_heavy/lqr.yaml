# neural-ctrl tune --vehicle bluerov2_heavy --controller lqr --budget 40 --seed 0 --out lqr.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 62.3 mm, 1.86 deg; in the worst scenario 1.15% jitter, and 1.05 times the error with 40 ms more delay
# Tuned: 50.6 mm, 1.90 deg; in the worst scenario 1.32% jitter, and 1.06 times the error with 40 ms more delay
format: 1
controller: lqr
gains:
  preview: 0.2204
  position.frequency: 2.509
  position.rate_cost: 0.3417
  position.observer: 14.27
  position.agility: 49.1
  position.smoothing: 2.142
  heading.frequency: 2.936
  heading.rate_cost: 0.1283
  heading.observer: 14.75
  heading.agility: 19.5
  heading.smoothing: 1.714
  heading.max_trim: 25.0

# neural-ctrl tune --vehicle bluerov2 --controller lqr --budget 40 --seed 0 --out lqr.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 17.5 mm, 4.53 deg; in the worst scenario 0.95% jitter, and 1.07 times the error with 40 ms more delay
# Tuned: 14.0 mm, 2.87 deg; in the worst scenario 1.21% jitter, and 1.19 times the error with 40 ms more delay
format: 1
controller: lqr
gains:
  preview: 0.2515
  position.frequency: 2.948
  position.rate_cost: 0.5338
  position.observer: 7.978
  position.agility: 5.563
  position.smoothing: 0.5948
  heading.frequency: 4.308
  heading.rate_cost: 0.2932
  heading.observer: 14.77
  heading.agility: 59.76
  heading.smoothing: 10.49

# neural-ctrl tune --vehicle qball2 --controller sliding_mode --budget 40 --seed 0 --out sliding_mode.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 76.8 mm, 0.16 deg; in the worst scenario 1.24% jitter, and 1.13 times the error with 40 ms more delay
# Tuned: 60.8 mm, 0.17 deg; in the worst scenario 1.31% jitter, and 1.22 times the error with 40 ms more delay
format: 1
controller: sliding_mode
gains:
  preview: 0.1525
  scale_thrust: true
  position.kp: 8.451
  position.kd: 2.825
  position.smoothing: 9.955
  position.max_trim: 15.0
  position.lead: 0.08885
  position.reaching: 0.815
  position.switching: 0.2468
  position.layer: 3.847

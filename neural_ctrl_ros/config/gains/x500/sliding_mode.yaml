# neural-ctrl tune --vehicle x500 --controller sliding_mode --budget 40 --seed 0 --out sliding_mode.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 62.4 mm, 0.17 deg; in the worst scenario 1.22% jitter, and 1.12 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: sliding_mode
gains:
  preview: 0.21
  scale_thrust: true
  position.kp: 11.34
  position.kd: 2.698
  position.smoothing: 19.2
  position.max_trim: 15.0
  position.lead: 0.124
  position.reaching: 0.1948
  position.switching: 1.826
  position.layer: 3.931

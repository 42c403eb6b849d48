# neural-ctrl tune --vehicle bluerov2_heavy --controller sliding_mode --budget 40 --seed 0 --out sliding_mode.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 79.8 mm, 4.39 deg; in the worst scenario 1.04% jitter, and 20.14 times the error with 40 ms more delay; breaks a rule: it fails with 40 ms more delay (rov_poor_navigation, seed 82)
# Tuned: 46.2 mm, 4.77 deg; in the worst scenario 1.43% jitter, and 1.07 times the error with 40 ms more delay
format: 1
controller: sliding_mode
gains:
  preview: 0.1807
  position.kp: 8.485
  position.kd: 3.663
  position.smoothing: 0.5413
  position.lead: 0.02334
  position.reaching: 1.172
  position.switching: 0.1449
  position.layer: 0.3845
  heading.kp: 4.591
  heading.kd: 3.947
  heading.smoothing: 2.312
  heading.lead: 0.04185
  heading.reaching: 0.8417
  heading.switching: 0.1268
  heading.layer: 0.2354

# neural-ctrl tune --vehicle bluerov2 --controller sliding_mode --budget 40 --seed 0 --out sliding_mode.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 27.2 mm, 3.88 deg; in the worst scenario 1.21% jitter, and 1.08 times the error with 40 ms more delay
# Tuned: 25.3 mm, 1.62 deg; in the worst scenario 1.19% jitter, and 1.15 times the error with 40 ms more delay
format: 1
controller: sliding_mode
gains:
  preview: 0.09256
  position.kp: 6.614
  position.kd: 2.622
  position.smoothing: 0.3201
  position.lead: 0.04347
  position.reaching: 0.4837
  position.switching: 0.1588
  position.layer: 0.6878
  heading.kp: 14.47
  heading.kd: 7.394
  heading.smoothing: 4.231
  heading.lead: 0.04268
  heading.reaching: 13.19
  heading.switching: 0.2395
  heading.layer: 0.2715

# neural-ctrl tune --vehicle bluerov2_heavy --controller adp --budget 20 --seed 0 --out adp.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 65.6 mm, 1.66 deg; in the worst scenario 1.07% jitter, and 1.07 times the error with 40 ms more delay
# Tuned: 27.5 mm, 2.56 deg; in the worst scenario 1.38% jitter, and 1.08 times the error with 40 ms more delay
format: 1
controller: adp
gains:
  preview: 0.3793
  position.q_rate: 3.517
  position.q_error: 67.43
  position.bandwidth: 8.072
  position.smoothing: 1.709
  heading.q_rate: 31.68
  heading.q_error: 11.04
  heading.bandwidth: 5.459
  heading.smoothing: 2.85
  heading.max_trim: 25.0
  discount: 0.1745

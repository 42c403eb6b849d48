# neural-ctrl tune --vehicle bluerov2 --controller backstepping_adp --budget 20 --seed 0 --out backstepping_adp.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 18.6 mm, 3.53 deg; in the worst scenario 1.22% jitter, and 1.08 times the error with 40 ms more delay
# Tuned: 14.4 mm, 2.03 deg; in the worst scenario 1.32% jitter, and 1.10 times the error with 40 ms more delay
format: 1
controller: backstepping_adp
gains:
  preview: 0.2906
  position.q_rate: 1.369
  position.q_error: 15.52
  position.bandwidth: 9.912
  position.smoothing: 0.6889
  position.k1: 1.062
  heading.q_rate: 11.7
  heading.q_error: 4.163
  heading.bandwidth: 3.548
  heading.smoothing: 2.028
  heading.k1: 3.846
  discount: 0.3521

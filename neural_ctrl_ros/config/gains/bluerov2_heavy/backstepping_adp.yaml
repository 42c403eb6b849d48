# neural-ctrl tune --vehicle bluerov2_heavy --controller backstepping_adp --budget 20 --seed 0 --out backstepping_adp.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 63.9 mm, 1.64 deg; in the worst scenario 1.08% jitter, and 1.07 times the error with 40 ms more delay
# Tuned: 29.1 mm, 1.70 deg; in the worst scenario 1.29% jitter, and 1.09 times the error with 40 ms more delay
format: 1
controller: backstepping_adp
gains:
  preview: 0.1612
  position.q_rate: 0.8618
  position.q_error: 71.09
  position.bandwidth: 7.085
  position.smoothing: 0.3115
  position.k1: 5.714
  heading.q_rate: 15.16
  heading.q_error: 1.251
  heading.bandwidth: 18.39
  heading.smoothing: 1.704
  heading.max_trim: 25.0
  heading.k1: 0.9834
  discount: 0.5873

# neural-ctrl tune --vehicle bluerov2 --controller dncs --budget 20 --seed 0 --out dncs.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 14.5 mm, 3.31 deg; in the worst scenario 0.60% jitter, and 1.37 times the error with 40 ms more delay
# Tuned: 10.6 mm, 1.60 deg; in the worst scenario 1.24% jitter, and 1.11 times the error with 40 ms more delay
format: 1
controller: dncs
gains:
  preview: 0.168
  position.k1: 4.249
  position.k2: 3.528
  position.k_id1: 3.603
  position.k_id2: 8.853
  position.rate: 192.2
  position.mix: 0.283
  position.drag_rate: 0.01351
  position.gain_rate: 10.22
  heading.k1: 7.743
  heading.k2: 4.432
  heading.k_id1: 1.292
  heading.k_id2: 42.19
  heading.rate: 216.6
  heading.mix: 0.2399
  heading.drag_rate: 0.08306
  heading.gain_rate: 18.31

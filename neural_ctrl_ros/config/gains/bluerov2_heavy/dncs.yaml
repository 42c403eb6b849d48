# neural-ctrl tune --vehicle bluerov2_heavy --controller dncs --budget 20 --seed 0 --out dncs.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 32.1 mm, 2.07 deg; in the worst scenario 15.81% jitter, and 1.11 times the error with 40 ms more delay; breaks a rule: it fails (rov_poor_navigation, the worst plant)
# Tuned: 20.0 mm, 2.52 deg; in the worst scenario 1.25% jitter, and 1.11 times the error with 40 ms more delay
format: 1
controller: dncs
gains:
  preview: 0.1414
  position.k1: 7.886
  position.k2: 4.358
  position.k_id1: 4.367
  position.k_id2: 6.924
  position.rate: 132.7
  position.mix: 0.3703
  position.drag_rate: 0.1168
  position.gain_rate: 2.642
  heading.k1: 4.608
  heading.k2: 3.333
  heading.k_id1: 9.28
  heading.k_id2: 21.26
  heading.rate: 45.7
  heading.mix: 0.4407
  heading.drag_rate: 0.01781
  heading.gain_rate: 1.752

# neural-ctrl tune --vehicle bluerov2_heavy --controller indi --budget 40 --seed 0 --out indi.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 65.6 mm, 2.71 deg; in the worst scenario 16.14% jitter, and 21.66 times the error with 40 ms more delay; breaks a rule: it fails with 40 ms more delay (rov_tether, seed 82)
# Tuned: 43.2 mm, 2.72 deg; in the worst scenario 1.34% jitter, and 1.08 times the error with 40 ms more delay
format: 1
controller: indi
gains:
  preview: 0.07034
  position.kp: 7.776
  position.kd: 4.171
  position.smoothing: 0.7848
  position.lead: 0.1205
  position.bandwidth: 8.022
  position.damping: 1.186
  position.filtering: 0.0512
  heading.kp: 2.315
  heading.kd: 3.873
  heading.smoothing: 16.67
  heading.lead: 0.07635
  heading.bandwidth: 28.68
  heading.damping: 1.445
  heading.filtering: 0.1389

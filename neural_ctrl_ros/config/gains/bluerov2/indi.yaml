# neural-ctrl tune --vehicle bluerov2 --controller indi --budget 40 --seed 0 --out indi.yaml
# Validated in simulation, on seeds 80 to 84.
# Start: 16.2 mm, 6.24 deg; in the worst scenario 1.13% jitter, and 1.08 times the error with 40 ms more delay
# Tuned: 13.3 mm, 3.87 deg; in the worst scenario 1.15% jitter, and 1.19 times the error with 40 ms more delay
format: 1
controller: indi
gains:
  preview: 0.2038
  position.kp: 4.782
  position.kd: 3.991
  position.smoothing: 4.856
  position.lead: 0.05123
  position.bandwidth: 13.16
  position.damping: 0.9749
  position.filtering: 0.8855
  heading.kp: 7.79
  heading.kd: 9.194
  heading.smoothing: 11.43
  heading.lead: 0.03359
  heading.bandwidth: 8.447
  heading.damping: 3.514
  heading.filtering: 0.03598

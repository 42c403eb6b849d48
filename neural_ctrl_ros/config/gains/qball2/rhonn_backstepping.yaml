# neural-ctrl tune --vehicle qball2 --controller rhonn_backstepping --budget 20 --seed 0 --out rhonn_backstepping.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 25.1 mm, 0.24 deg; in the worst scenario 1.26% jitter, and 1.17 times the error with 40 ms more delay
# Tuned: 21.6 mm, 0.23 deg; in the worst scenario 1.11% jitter, and 1.29 times the error with 40 ms more delay
format: 1
controller: rhonn_backstepping
gains:
  preview: 0.1859
  scale_thrust: true
  network.rate: 1.326
  network.high_pass: 3.447
  network.speed: 1.112
  position.kp: 6.371
  position.kd: 4.145
  position.smoothing: 15.89
  position.lead: 0.0513
  position.bandwidth: 12.4
  position.damping: 0.584
  position.filtering: 0.9957

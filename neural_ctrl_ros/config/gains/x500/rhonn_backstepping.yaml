# neural-ctrl tune --vehicle x500 --controller rhonn_backstepping --budget 20 --seed 0 --out rhonn_backstepping.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 23.1 mm, 0.21 deg; in the worst scenario 1.32% jitter, and 1.76 times the error with 40 ms more delay
# Tuned: 21.6 mm, 0.21 deg; in the worst scenario 0.86% jitter, and 1.93 times the error with 40 ms more delay
format: 1
controller: rhonn_backstepping
gains:
  preview: 0.1885
  scale_thrust: true
  network.rate: 0.8666
  network.high_pass: 4.365
  network.speed: 0.9948
  position.kp: 8.555
  position.kd: 4.475
  position.smoothing: 7.698
  position.lead: 0.1271
  position.bandwidth: 7.655
  position.damping: 0.4065
  position.filtering: 0.9744

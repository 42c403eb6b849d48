# neural-ctrl tune --vehicle x500 --controller wavelet_backstepping --budget 20 --seed 0 --out wavelet_backstepping.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 22.9 mm, 0.21 deg; in the worst scenario 1.07% jitter, and 1.83 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: wavelet_backstepping
gains:
  preview: 0.2
  scale_thrust: true
  network.rate: 1.67
  network.high_pass: 3.0
  network.speed: 1.0
  position.kp: 4.72
  position.kd: 4.5
  position.smoothing: 10.0
  position.lead: 0.0578
  position.bandwidth: 11.5
  position.damping: 0.5
  position.filtering: 1.0

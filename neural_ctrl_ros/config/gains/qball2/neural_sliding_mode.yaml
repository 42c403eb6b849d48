# neural-ctrl tune --vehicle qball2 --controller neural_sliding_mode --budget 20 --seed 0 --out neural_sliding_mode.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 25.0 mm, 0.34 deg; in the worst scenario 1.12% jitter, and 1.20 times the error with 40 ms more delay
# Tuned: 23.0 mm, 0.30 deg; in the worst scenario 1.23% jitter, and 1.49 times the error with 40 ms more delay
format: 1
controller: neural_sliding_mode
gains:
  preview: 0.1713
  scale_thrust: true
  network.rate: 1.058
  network.high_pass: 4.8
  network.speed: 0.6649
  manifold.mu1: 2.045
  manifold.mu2: 0.1352
  manifold.sigma1: 1.894
  reaching.k1: 1.805
  reaching.k2: 0.07545
  reaching.bandwidth: 12.76
  observers.l2: 3.213
  observers.lambda0: 0.7298
  lead: 0.0316
  filtering: 0.7656

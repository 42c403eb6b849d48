# neural-ctrl tune --vehicle x500 --controller neural_sliding_mode --budget 20 --seed 0 --out neural_sliding_mode.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 24.2 mm, 0.28 deg; in the worst scenario 1.25% jitter, and 1.48 times the error with 40 ms more delay
# Tuned: no better; start kept
format: 1
controller: neural_sliding_mode
gains:
  preview: 0.195
  scale_thrust: true
  network.rate: 1.3
  network.high_pass: 3.0
  network.speed: 1.0
  manifold.mu1: 1.58
  manifold.mu2: 0.2
  manifold.sigma1: 2.41
  reaching.k1: 0.767
  reaching.k2: 0.274
  reaching.bandwidth: 20.0
  observers.l2: 3.0
  observers.lambda0: 0.683
  lead: 0.0695
  filtering: 0.986

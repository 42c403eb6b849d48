format: 1
controller: neural_sliding_mode
gains:
  preview: 0.195
  scale_thrust: true
  lead: 0.04
  manifold:
    mu1: 0.45
    mu2: 0.159
    sigma1: 2.19
  reaching:
    k1: 0.9
    k2: 0.328
    bandwidth: 20.0
  observers:
    l2: 1.0
    lambda0: 0.9
  network:
    rate: 1.3

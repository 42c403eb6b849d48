format: 1
controller: neural_sliding_mode
gains:
  preview: 0.195
  scale_thrust: true
  lead: 0.0695
  manifold:
    mu1: 1.58
    mu2: 0.2
    sigma1: 2.41
  reaching:
    k1: 0.767
    k2: 0.274
    bandwidth: 20.0
  observers:
    l2: 3.0
    lambda0: 0.683
  network:
    rate: 1.3
  filtering: 0.986

# neural-ctrl tune --vehicle bluerov2 --controller adp --budget 20 --seed 0 --out adp.yaml
# Validated in simulation, on seeds 80 to 81.
# Start: 19.0 mm, 3.61 deg; in the worst scenario 1.21% jitter, and 1.08 times the error with 40 ms more delay
# Tuned: 14.3 mm, 2.86 deg; in the worst scenario 1.33% jitter, and 1.14 times the error with 40 ms more delay
format: 1
controller: adp
gains:
  preview: 0.316
  position.q_rate: 1.917
  position.q_error: 18.86
  position.bandwidth: 9.226
  position.smoothing: 2.083
  heading.q_rate: 7.354
  heading.q_error: 66.51
  heading.bandwidth: 5.668
  heading.smoothing: 1.856
  discount: 0.298

format: 1
controller: neural_sliding_mode
gains:
  preview: 0.19
  scale_thrust: true
  lead: 0.08

format: 1
controller: lqr
gains:
  preview: 0.195
  scale_thrust: true
  position:
    frequency: 1.8
    rate_cost: 0.35
    observer: 14.9
    agility: 1.07
    smoothing: 10.0
    max_trim: 15.0

format: 1
controller: indi
gains:
  preview: 0.19
  scale_thrust: true
  position:
    kp: 3.5
    kd: 4.3
    bandwidth: 9.4
    lead: 0.04
    smoothing: 10.0
    max_trim: 15.0
    damping: 0.5
    filtering: 0.75

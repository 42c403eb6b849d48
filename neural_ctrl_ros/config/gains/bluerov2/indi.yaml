format: 1
controller: indi
gains:
  position:
    kp: 6.0
    kd: 2.8
    smoothing: 0.9
    bandwidth: 2.8
    damping: 2.0
    filtering: 0.1
    lead: 0.03
  heading:
    kp: 11.0
    kd: 6.0
    bandwidth: 6.0
    damping: 2.0
    filtering: 0.1
    lead: 0.03

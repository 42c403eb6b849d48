format: 1
controller: indi
gains:
  position:
    kp: 6.5
    kd: 3.0
    smoothing: 0.6
    bandwidth: 4.4
    damping: 2.0
    filtering: 0.1
    lead: 0.0
  heading:
    kp: 8.0
    kd: 4.5
    bandwidth: 8.0
    damping: 2.0
    filtering: 0.1
    lead: 0.0

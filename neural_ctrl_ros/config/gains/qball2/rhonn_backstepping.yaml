format: 1
controller: rhonn_backstepping
gains:
  preview: 0.2
  scale_thrust: true
  position:
    kp: 4.72
    kd: 4.5
    bandwidth: 11.5
    lead: 0.0578
    smoothing: 10.0
    max_trim: 15.0
    damping: 0.5
    filtering: 1.0
  network:
    rate: 1.67

format: 1
controller: self_tuned_pd
gains:
  preview: 0.22
  position: {kp: 6.5, kd: 3.0, rate: 100.0}
  heading: {kp: 5.0, kd: 3.0}

format: 1
controller: self_tuned_pd
gains:
  preview: 0.22
  heading: {kp: 9.0, kd: 4.5}

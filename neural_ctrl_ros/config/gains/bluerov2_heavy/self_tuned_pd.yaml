format: 1
controller: self_tuned_pd
gains:
  preview: 0.22
  position: {kp: 6.5, kd: 3.4, rate: 100.0, max_kp_scale: 1.35, max_kd_scale: 1.15}
  heading: {kp: 9.0, kd: 4.5}

format: 1
controller: pid_dob
gains:
  position: {kp: 6.0, kd: 2.8, bandwidth: 0.7, smoothing: 0.9}
  heading: {kp: 11.0, kd: 6.0, bandwidth: 1.5}

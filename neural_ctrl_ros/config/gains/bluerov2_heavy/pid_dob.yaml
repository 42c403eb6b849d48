format: 1
controller: pid_dob
gains:
  position: {kp: 6.5, kd: 3.0, bandwidth: 1.1, smoothing: 0.6}
  heading: {kp: 8.0, kd: 4.5, bandwidth: 2.0}

format: 1
kind: marine
description: a square in a current and short waves, on 25 Hz odometry
path: {shape: square, side: 2.0, speed: 0.25, laps: 3, heading: path}
water: {current: [0.1, 0.25], turbulence: 0.05, waves: 0.06, wave_period: [2.5, 4]}
sensors: {rate: 25, position_noise: 0.008, velocity_noise: 0.015}

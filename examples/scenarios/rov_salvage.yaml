format: 1
kind: marine
description: a tight climbing helix on a tether; it drops ballast, and then a vertical thruster weakens
path: {shape: helix, radius: 0.8, speed: 0.3, climb: 0.4, laps: 7, heading: fixed, clockwise: true}
tether: {stiffness: 4.0, max_pull: 10.0}
payload: {time: 45, mass: 0.0, weight: -6.0, position: [0.0, -0.05, 0.0]}
thruster_fault: {time: 85, thruster: 5, remaining: 0.5}

"""The fault campaign: random mixes of faults, thrown at the control loop without ROS."""

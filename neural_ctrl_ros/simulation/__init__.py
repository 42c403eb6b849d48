"""Environment, sensors, scenarios and the closed-loop run."""

"""The logs of ArduPilot and PX4, and those of a ground station."""

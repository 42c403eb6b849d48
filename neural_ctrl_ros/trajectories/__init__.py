"""Paths, waypoints and the interpolation of a received trajectory."""

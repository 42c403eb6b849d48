"""Autopilots and outside simulators: their protocols, without ROS."""

"""Dynamics, thrusters, allocation and vehicle files."""

"""Gazebo: models and worlds from a vehicle file, and a scenario flown on its physics."""

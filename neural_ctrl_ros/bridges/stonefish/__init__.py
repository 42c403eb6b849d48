"""Stonefish, through the topics of its ROS 2 wrapper, stonefish_ros2 1.6."""

"""Long and rough runs through the ROS graph."""

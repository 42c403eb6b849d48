"""What the MAVLink bridges share."""

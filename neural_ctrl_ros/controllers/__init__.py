"""One file per control law, their interface and their registry."""

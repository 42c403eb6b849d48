"""The forward model and its file."""

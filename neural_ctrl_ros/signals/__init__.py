"""The in-memory log, and metrics on it."""

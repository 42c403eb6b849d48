"""The one control step."""

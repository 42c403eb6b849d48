"""Errors, declared parameters and files: what every other package stands on."""

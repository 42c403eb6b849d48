"""The neural-ctrl command."""

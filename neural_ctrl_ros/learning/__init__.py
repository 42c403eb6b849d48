"""The imaginary world: identification and promotion."""

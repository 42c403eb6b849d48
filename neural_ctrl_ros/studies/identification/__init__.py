"""`neural-ctrl identify`: from logs to a model and a vehicle file."""

"""`neural-ctrl replay`: a controller on the inputs of a log."""

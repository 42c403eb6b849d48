"""The parts of `learned_predictive`."""

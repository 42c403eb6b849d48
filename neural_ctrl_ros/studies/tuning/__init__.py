"""Gains by CMA-ES, under the rules of the benchmark."""

"""Compilation, vectors, rotations, filters and small networks."""

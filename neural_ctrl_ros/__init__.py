"""Neural adaptive controllers for underwater vehicles and quadrotors."""

__version__ = "0.2.0"
